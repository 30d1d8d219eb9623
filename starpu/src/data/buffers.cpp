// The interfaces that a kernel gets.
#include <algorithm>
#include <deque>
#include <vector>

#include "data/copies.hpp"
#include "data/dense.hpp"
#include "data/layout.hpp"
#include "data/multiformat.hpp"

namespace plait::starpu {
namespace {

struct Launch {
  struct alignas(std::max_align_t) View : detail::ViewBytes {};

  std::vector<void*> buffers;
  std::vector<View> translated;
  std::vector<Datum*> staged;
  unsigned node = 0;
};
thread_local Launch launch;

void* stage(Datum& data, unsigned node) {
  if (std::find(launch.staged.begin(), launch.staged.end(), &data) == launch.staged.end()) {
    data.begin_visit(node, false);
    launch.staged.push_back(&data);
    data.transfer(STARPU_MAIN_RAM, node, true);
  }
  return data.interface_on(node);
}

void* on_device(void* view, unsigned node, Launch::View& spare) {
  if (datum_of(view).has(boxed)) {
    static_assert(offsetof(detail::Replica, view) == 0);
    return device_interface_of(view, *static_cast<const detail::Replica*>(view)->node, node);
  }
  const MemoryNode& memory = memory_node("a kernel", node);
  if (memory.has_pointers() || id_of(view) == STARPU_VOID_INTERFACE_ID) return view;
  // Every dense interface starts like that of a variable.
  std::memcpy(spare.data(), view, spare.size());
  starpu_variable_interface start{};
  std::memcpy(&start, view, sizeof start);
  start.ptr = start.dev_handle = memory.medium->handle_at(reinterpret_cast<void*>(start.ptr));
  std::memcpy(spare.data(), &start, sizeof start);
  return spare.data();
}

}  // namespace

void** buffers_for(void* const* views, std::size_t count, unsigned memory_node) {
  launch.buffers.resize(count);
  launch.node = memory_node;
  if (memory_node != STARPU_MAIN_RAM) launch.translated.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    Datum& data = datum_of(views[i]);
    const bool is_own = views[i] == data.node;
    if (is_own) data.back();
    const bool stays = memory_node == STARPU_MAIN_RAM || (is_own && !is_staged(data));
    launch.buffers[i] = stays    ? host_interface_of(views[i])
                        : is_own ? stage(data, memory_node)
                                 : on_device(views[i], memory_node, launch.translated[i]);
    if (data.ops->is_multiformat != 0)
      convert(data, launch.buffers[i], stays ? STARPU_MAIN_RAM : memory_node);
  }
  return launch.buffers.data();
}

void after_device_kernel() {
  if (launch.staged.empty()) return;
  Medium& medium = *memory_node("a kernel", launch.node).medium;
  medium.finish_launch();
  for (Datum* data : launch.staged) data->transfer(launch.node, STARPU_MAIN_RAM, true);
  medium.finish_launch();
  for (Datum* data : std::exchange(launch.staged, {})) data->end_visit(launch.node, false);
}

starpu_data_handle_t handle_of(const void* view) { return &datum_of(view); }

}  // namespace plait::starpu
