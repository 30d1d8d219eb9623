// Where the copies of a handle are: asking, prefetching and evicting.
#include "data/residence.hpp"

#include <algorithm>

#include "base/state.hpp"
#include "data/chores.hpp"
#include "data/layout.hpp"
#include "data/values.hpp"
#include "runtime/handles.hpp"

namespace plait::starpu {
namespace {

using detail::Coherence;

// Recursive, since submitting can run a callback that unregisters another handle.
std::recursive_mutex endings;

struct Status {
  bool allocated = false;
  bool valid = false;
  bool loading = false;
};

Coherence& coherence_of(const Datum& data) { return data.node->core->executor.coherence; }

Status status_of(const char* call, starpu_data_handle_t handle, unsigned node) {
  Datum& data = datum(call, handle);
  if (node >= starpu_memory_nodes_get_count()) return {};
  const MemoryNode& memory = memory_node(call, node);
  const bool has_any = has_value(data);
  const bool is_visited = node != STARPU_MAIN_RAM && data.is_visiting(node);
  Status status{node == STARPU_MAIN_RAM ? data.is_allocated() : is_visited || data.is_lent(node),
                is_visited || (static_cast<int>(node) == data.home && data.has(pristine))};
  Coherence& coherence = coherence_of(data);
  const std::lock_guard lock(coherence.lock);
  if (node == STARPU_MAIN_RAM) {
    status.loading = coherence.downloading_from(*data.node).has_value();
    status.valid = data.has_memory() && !status.loading && !Coherence::sole_holder(*data.node);
  } else if (const auto* replica =
                 memory.is_device() ? Coherence::replica(*data.node, memory.site) : nullptr) {
    status.allocated = true;
    status.valid = status.valid || replica->valid;
  }
  status.valid = status.valid && has_any;
  return status;
}

int evict(const char* call, starpu_data_handle_t handle, unsigned node, bool really) {
  Datum& data = datum(call, handle);
  const MemoryNode& memory = memory_node(call, node);
  if (node == STARPU_MAIN_RAM) {
    if (data.node->spill == nullptr || !data.has_memory()) return -1;
    if (really) data.node->spill->evict(*data.node);
    return 0;
  }
  if (!memory.is_device()) return -1;
  Coherence& coherence = coherence_of(data);
  const std::lock_guard lock(coherence.lock);
  const detail::Replica* const replica = Coherence::replica(*data.node, memory.site);
  if (replica == nullptr || replica->launching != 0) return -1;
  if (!really) return 0;
  // As for any value that a device has written, the core's later tasks wait for the download.
  return guarded(call, [&] { return coherence.evict(*data.node, memory.site) ? 0 : -1; });
}

/// The core has copies only on devices, and only of data that it can take apart.
bool can_keep(const MemoryNode& memory, unsigned node, Datum& data) {
  return node == STARPU_MAIN_RAM || data.is_lent(node) || (memory.is_device() && !is_staged(data));
}

}  // namespace

int fetch(const char* call, Datum& data, unsigned node, bool waits) {
  const MemoryNode& memory = memory_node(call, node);
  if (waits) require_may_block(call);
  int result = 0;
  for (starpu_data_handle_t child : data.children)
    result = std::min(result, fetch(call, datum(call, child), node, waits));
  if (data.has(partitioned) || !has_value(data)) return result;
  if (!can_keep(memory, node, data)) {
    const bool swaps = memory.kind == STARPU_DISK_RAM && data.swap && data.out_of_core;
    if (!swaps) return -ENOTSUP;
    evict(call, &data, STARPU_MAIN_RAM, true);
    return 0;
  }
  if (data.has(pristine)) data.reads_home = true;
  if (data.has(maybe_blank)) provide_value(call, data, Mode::read, true, false);

  guarded(call, [&] {
    Runtime& runtime = state(call).runtime;
    if (memory.is_device() && !is_staged(data)) {
      const Task task = detail::prefetch(*data.node, memory.place);
      if (waits) runtime.wait(task);
      if (!data.is_lent(node)) return;
    }
    Task task;
    {
      detail::Batch batch(*data.node->core);
      task = add_chore(batch, data, Mode::read, [&data, node] {
        data.back();
        if (node == STARPU_MAIN_RAM) return;
        data.begin_visit(node, true);
        data.end_visit(node, false);
      });
    }
    if (waits) runtime.wait(task);
  });
  return 0;
}

void write_through(Datum& data) {
  const char* const call = "starpu_data_set_wt_mask";
  static std::atomic<bool> has_warned{false};
  for (unsigned node = 0; node < starpu_memory_nodes_get_count(); ++node) {
    if ((data.write_through >> node & 1) == 0) continue;
    if (can_keep(memory_node(call, node), node, data))
      fetch(call, data, node, false);
    else if (!has_warned.exchange(true))
      warn(call, "nothing is written through to memory node " + std::to_string(node) +
                     ", where the handle has no home and no memory from starpu_data_ptr_register");
  }
}

void write_through_unless_ending(Datum& data) {
  const std::lock_guard lock(endings);
  if (!data.is_ending.load(std::memory_order_relaxed)) write_through(data);
}

void mark_as_ending(Datum& data) {
  std::unique_lock lock(endings, std::defer_lock);
  if (data.has(mirrored)) lock.lock();
  data.is_ending.store(true, std::memory_order_relaxed);
}

}  // namespace plait::starpu

using namespace plait;
using namespace plait::starpu;

int starpu_data_fetch_on_node(starpu_data_handle_t handle, unsigned node, unsigned async) {
  return fetch(__func__, datum(__func__, handle), node, async == 0);
}

int starpu_data_prefetch_on_node(starpu_data_handle_t handle, unsigned node, unsigned async) {
  return fetch(__func__, datum(__func__, handle), node, async == 0);
}

int starpu_data_prefetch_on_node_prio(starpu_data_handle_t handle, unsigned node, unsigned async,
                                      int /*prio*/) {
  return starpu_data_prefetch_on_node(handle, node, async);
}

int starpu_data_idle_prefetch_on_node(starpu_data_handle_t handle, unsigned node, unsigned async) {
  return starpu_data_prefetch_on_node(handle, node, async);
}

int starpu_data_idle_prefetch_on_node_prio(starpu_data_handle_t handle, unsigned node,
                                           unsigned async, int /*prio*/) {
  return starpu_data_prefetch_on_node(handle, node, async);
}

// The core's eviction sees for itself that no task needs the data. What is left is the write-back.
void starpu_data_wont_use(starpu_data_handle_t handle) {
  Datum& data = datum(__func__, handle);
  if (data.home != STARPU_MAIN_RAM || first_device_node() == 0) return;
  detail::Batch batch(state(__func__).core);
  for_each_below(*data.node, [&](detail::Node& node) {
    if (node.away && usable_level(node) != detail::Level::none &&
        !node.order.is_group(Mode::reduce))
      batch.add_on_host({{&node, Mode::read}});
  });
}

int starpu_data_request_allocation(starpu_data_handle_t handle, unsigned node) {
  Datum& data = datum(__func__, handle);
  const MemoryNode& memory = memory_node(__func__, node);
  return guarded(__func__, [&] {
    if (node == STARPU_MAIN_RAM) data.back();
    if (node == STARPU_MAIN_RAM || data.is_lent(node)) return 0;
    if (!memory.is_device() || is_staged(data)) return -ENOTSUP;
    const std::lock_guard submitting(data.node->core->submit_lock);
    data.node->met_device = true;
    Coherence& coherence = coherence_of(data);
    const std::lock_guard lock(coherence.lock);
    return coherence.allocate(*data.node, memory.site) ? 0 : -ENOMEM;
  });
}

int starpu_data_can_evict(starpu_data_handle_t handle, unsigned node,
                          starpu_is_prefetch /*is_prefetch*/) {
  return evict(__func__, handle, node, false) == 0 ? 1 : 0;
}

int starpu_data_evict_from_node(starpu_data_handle_t handle, unsigned node) {
  return evict(__func__, handle, node, true);
}

unsigned starpu_data_is_on_node(starpu_data_handle_t handle, unsigned node) {
  const Status status = status_of(__func__, handle, node);
  return status.valid || status.loading ? 1 : 0;
}

// Interfaces ask this from their methods, which may run under a lock of the core.
unsigned starpu_data_test_if_allocated_on_node(starpu_data_handle_t handle, unsigned memory_node) {
  if (memory_node == STARPU_MAIN_RAM) return datum(__func__, handle).is_allocated() ? 1 : 0;
  return status_of(__func__, handle, memory_node).allocated ? 1 : 0;
}

unsigned starpu_data_test_if_mapped_on_node(starpu_data_handle_t handle, unsigned /*memory_node*/) {
  datum(__func__, handle);
  return 0;  // Nodes never map each other's memory.
}

void starpu_data_query_status2(starpu_data_handle_t handle, int memory_node, int* is_allocated,
                               int* is_valid, int* is_loading, int* is_requested) {
  const Status status = status_of("starpu_data_query_status", handle, memory_node);
  for (const auto& [out, value] : {std::pair{is_allocated, status.allocated},
                                   {is_valid, status.valid},
                                   {is_loading, status.loading},
                                   {is_requested, status.loading}})
    if (out != nullptr) *out = value ? 1 : 0;
}

void starpu_data_query_status(starpu_data_handle_t handle, int memory_node, int* is_allocated,
                              int* is_valid, int* is_requested) {
  starpu_data_query_status2(handle, memory_node, is_allocated, is_valid, nullptr, is_requested);
}

void* starpu_data_get_interface_on_node(starpu_data_handle_t handle, unsigned memory_node) {
  Datum& data = datum(__func__, handle);
  if (memory_node == STARPU_MAIN_RAM || !data.enrolled ||
      memory_node >= starpu_memory_nodes_get_count())
    return data.interface_on(memory_node);
  const MemoryNode& memory = starpu::memory_node(__func__, memory_node);
  const bool in_kernel = starpu_worker_get_local_memory_node() == memory_node;
  if (!memory.is_device() || data.is_visiting(memory_node) ||
      (data.is_lent(memory_node) && !in_kernel))
    return data.interface_on(memory_node);

  std::unique_lock lock(coherence_of(data).lock);
  const detail::Replica* const replica = Coherence::replica(*data.node, memory.site);
  alignas(std::max_align_t) const detail::ViewBytes view =
      replica == nullptr ? detail::ViewBytes{} : replica->view;
  lock.unlock();
  if (replica == nullptr) return data.interface_on(memory_node);
  return guarded(__func__,
                 [&] { return device_interface_of(view.data(), *data.node, memory_node); });
}
