#include "data/layout.hpp"

#include <cstring>

#include <plait/error.hpp>

#include "data/allocation.hpp"
#include "data/copying.hpp"
#include "data/dense.hpp"
#include "data/rehearsal.hpp"

namespace plait::starpu {
namespace {

/// The start of the view of boxed data.
struct Box {
  explicit Box(const void* view) { std::memcpy(static_cast<void*>(this), view, sizeof *this); }
  void* block;          ///< Null for the handle's own node.
  std::uint64_t stamp;  ///< New each time that it is placed.
};

void allocate(const Datum& data, InterfaceBytes& interface, unsigned node) {
  if (data.ops->allocate_data_on_node == nullptr ||
      data.ops->allocate_data_on_node(interface.data(), node) < 0)
    throw Error("a handle's interface cannot allocate it on memory node " + std::to_string(node));
}

void release(const Datum& data, InterfaceBytes& interface, unsigned node) {
  if (interface.empty() || data.ops->free_data_on_node == nullptr || !data.has(boxed)) return;
  std::optional<Rehearsal> rehearsal;
  if (node != STARPU_MAIN_RAM) rehearsal.emplace(node);
  data.ops->free_data_on_node(interface.data(), node);
}

/// Within a rehearsal. The copy brings the shape over, in case a kernel has changed it.
InterfaceBytes rehearse(Datum& data, void* host, unsigned node) {
  InterfaceBytes made = data.clone(data.interface_on(node));
  allocate(data, made, node);
  if (const AnyToAny copy = any_to_any_of(*data.ops))
    copy(host, STARPU_MAIN_RAM, made.data(), node, nullptr);
  return made;
}

/// Returns the size of the block.
std::size_t rehearse_upload(const void* view, detail::RegionSink* sink) {
  Datum& data = datum_of(view);
  void* const host = host_interface_of(view);
  const unsigned node = first_device_node();
  Rehearsal rehearsal(node);
  rehearsal.sink = sink;
  InterfaceBytes made = rehearse(data, host, node);
  release(data, made, node);
  return rehearsal.size();
}

std::size_t bytes(const void* view) {
  Datum& data = datum_of(view);
  // A private copy of boxed data has allocations of its own.
  if (!data.enrolled || data.has(boxed)) return 0;
  const auto lock = data.lock_if_unbacked();
  return Shape(view).allocsize;
}

std::size_t measure(const void* view) {
  const auto lock = datum_of(view).lock_if_unbacked();
  return datum_of(view).has(boxed) ? rehearse_upload(view, nullptr) : bytes(view);
}

void place(const void* view, void* memory, void* placed) {
  static std::atomic<std::uint64_t> stamps{0};
  const auto lock = datum_of(view).lock_if_unbacked();
  std::memmove(placed, view, max_view_bytes);
  if (!datum_of(view).has(boxed)) return place_dense(placed, reinterpret_cast<uintptr_t>(memory));
  Box box(view);
  box.block = memory;
  box.stamp = ++stamps;
  std::memcpy(placed, &box, sizeof box);
}

void regions(const void* view, detail::RegionSink& sink) {
  Datum& data = datum_of(view);
  if (view == data.node && !data.has_memory()) return;
  const AnyToAny copy = data.has(boxed) ? any_to_any_of(*data.ops) : copy_dense;
  if (copy == nullptr) return;
  if (data.has(boxed) && first_device_node() != 0) {
    rehearse_upload(view, &sink);
    return;
  }
  Rehearsal rehearsal(STARPU_MAIN_RAM);
  rehearsal.sink = &sink;
  rehearsal.packs = true;
  void* const host = data.has(boxed) ? host_interface_of(view) : const_cast<void*>(view);
  InterfaceBytes scratch;
  if (data.has(boxed)) scratch = data.clone(host);
  copy(host, STARPU_MAIN_RAM, scratch.empty() ? host : scratch.data(), STARPU_MAIN_RAM, nullptr);
}

void provide(const void* view) {
  Datum& data = datum_of(view);
  if (view == data.node) data.back();
}

void nothing(void* /*memory*/, std::size_t /*bytes*/) {}

}  // namespace

constinit const detail::ErasedLayout layout{.view_bytes = max_view_bytes,
                                            .alignment = alignof(std::max_align_t),
                                            .read_only = false,
                                            .has_pattern = false,
                                            .is_bytes = true,
                                            .resizes = false,
                                            .bytes = bytes,
                                            .place = place,
                                            .regions = regions,
                                            .construct = nothing,
                                            .destroy = nothing,
                                            .pack = nullptr,
                                            .unpack = nullptr,
                                            .provide = provide,
                                            .measure = measure};

void* host_interface_of(const void* view) {
  Datum& data = datum_of(view);
  if (!data.has(boxed)) return const_cast<void*>(view);
  if (view == data.node) return data.interface_on(STARPU_MAIN_RAM);
  const std::lock_guard lock(data.mutex);
  InterfaceBytes& interface =
      data.built[{static_cast<const detail::Node*>(view), STARPU_MAIN_RAM}].interface;
  if (interface.empty()) {
    InterfaceBytes made = data.clone(data.interface_on(STARPU_MAIN_RAM));
    const ForHandle purpose(nullptr);
    allocate(data, made, STARPU_MAIN_RAM);
    interface = std::move(made);
  }
  return interface.data();
}

void* device_interface_of(const void* view, const detail::Node& copy, unsigned memory_node) {
  Datum& data = datum_of(view);
  const std::lock_guard lock(data.mutex);
  Datum::Built& built = data.built[{&copy, memory_node}];
  if (!data.has(boxed)) {
    const auto address = Shape(view).ptr;
    if (built.interface.empty() || built.stamp != address) built.interface = data.clone(view);
    built.stamp = address;
    place_dense(built.interface.data(), starpu::memory_node(__func__, memory_node)
                                            .medium->handle_at(reinterpret_cast<void*>(address)));
  } else if (const Box box(view); built.stamp != box.stamp) {
    release(data, built.interface, memory_node);
    void* const host = host_interface_of(&copy);
    const Rehearsal rehearsal(memory_node, box.block);
    built.interface = rehearse(data, host, memory_node);
    built.stamp = box.stamp;
  }
  return built.interface.data();
}

bool is_staged(const Datum& data) {
  return data.has(boxed) && first_device_node() != 0 && any_to_any_of(*data.ops) == nullptr;
}

void forget_built(Datum& data) {
  for (auto& [key, built] : data.built) release(data, built.interface, key.second);
  data.built.clear();
}

}  // namespace plait::starpu
