// The memory of a handle that the core does not look after: main memory that comes on demand,
// and allocations of the program's kind on other nodes.
#include "data/datum.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <utility>

#include "data/allocation.hpp"
#include "data/copying.hpp"
#include "data/dense.hpp"
#include "data/disk.hpp"
#include "data/layout.hpp"
#include "data/spill.hpp"
#include "runtime/core.hpp"

namespace plait::starpu {

using Lock = std::lock_guard<std::recursive_mutex>;

Datum::Datum(starpu_data_interface_ops& operations, int home_node, Datum* whole)
    : home(home_node), parent(whole), backed_(home == STARPU_MAIN_RAM || whole != nullptr) {
  ops = &operations;
  const bool fits = is_dense(operations) && operations.interface_size <= interface_room;
  const bool is_elsewhere = home > STARPU_MAIN_RAM && whole == nullptr;
  quirks.store(
      (fits ? 0 : +boxed) | (has_memory() ? 0 : +unbacked) | (is_elsewhere ? +pristine : 0),
      std::memory_order_relaxed);
  if (is_elsewhere) lent_ = 1U << home;
}

void Datum::end() {
  if (std::exchange(ended_, true)) return;
  forget_built(*this);
  if (owns_memory_) {
    if (swap) swap->forget(*node);
    ops->free_data_on_node(interface_on(STARPU_MAIN_RAM), STARPU_MAIN_RAM);
  }
  if (ops->unregister_data_handle != nullptr) ops->unregister_data_handle(this);
  delete[] interfaces_.load(std::memory_order_relaxed);
}

bool Datum::is_plain() const {
  return home < 0 && !has(boxed) && starpu_memory_get_total(STARPU_MAIN_RAM) < 0;
}

std::size_t Datum::stride() const { return ops->interface_size / sizeof(std::max_align_t) + 1; }

void* Datum::interface_on(unsigned memory_node) {
  if (memory_node == STARPU_MAIN_RAM && !has(boxed)) return node->host.data();
  if (memory_node >= STARPU_MAXNODES)
    misuse("starpu_data_get_interface_on_node", "there is no such memory node");
  if (interfaces_.load(std::memory_order_acquire) == nullptr) {
    const Lock lock(mutex);
    if (interfaces_.load(std::memory_order_relaxed) == nullptr) {
      auto* const made = new std::max_align_t[stride() * STARPU_MAXNODES];
      std::memset(made, 0, stride() * STARPU_MAXNODES * sizeof *made);
      for (unsigned each = 0; each < STARPU_MAXNODES; ++each) {
        void* const interface = made + each * stride();
        if (has(boxed)) {
          if (ops->init != nullptr) ops->init(interface);
        } else {
          std::memcpy(interface, node->host.data(), ops->interface_size);
          place_dense(interface, 0);
        }
      }
      interfaces_.store(made, std::memory_order_release);
    }
  }
  return interfaces_.load(std::memory_order_relaxed) + memory_node * stride();
}

InterfaceBytes Datum::clone(const void* interface) const {
  InterfaceBytes made(stride());
  std::memset(made.data(), 0, made.size() * sizeof made[0]);
  if (interface != nullptr) std::memcpy(made.data(), interface, ops->interface_size);
  return made;
}

void Datum::keep_dimensions(void* interface) {
  if (id_of(interface) != STARPU_NDIM_INTERFACE_ID) return;
  auto& array = *static_cast<starpu_ndim_interface*>(interface);
  const Shape given(interface);
  Shape packed = given;
  packed.pack();
  const Lock lock(mutex);
  auto& kept = dimensions_.emplace_back();
  for (const auto* part : {&given.sizes, &std::as_const(packed).strides, &given.strides})
    kept.insert(kept.end(), part->begin(), part->begin() + array.ndim);
  array.nn = kept.data();
  array.ldn = kept.data() + 2 * array.ndim;
}

void Datum::allocate_on(unsigned memory_node) {
  if (ops->allocate_data_on_node == nullptr)
    throw Error("a handle needs memory, but its interface has no allocate_data_on_node");
  const ForHandle purpose(out_of_core ? swap.get() : nullptr);
  if (ops->allocate_data_on_node(interface_on(memory_node), memory_node) < 0)
    throw Error("there is no room for a handle's " + std::to_string(node->bytes()) +
                " bytes on memory node " + std::to_string(memory_node));
}

void Datum::allocate() {
  const Lock lock(mutex);
  if (owns_memory_ || has_memory()) return;
  if (!is_lent(STARPU_MAIN_RAM)) allocate_on(STARPU_MAIN_RAM);
  owns_memory_ = !is_lent(STARPU_MAIN_RAM);
  if (home > STARPU_MAIN_RAM && (has(pristine) || reads_home)) transfer(home, STARPU_MAIN_RAM);
  backed_.store(true, std::memory_order_release);
  quirks -= unbacked;
}

bool Datum::plan_to_free() {
  const Lock lock(mutex);
  if (home >= 0 || keeps_memory_ || parent != nullptr) return false;
  quirks += unbacked;
  return true;
}

void Datum::free_memory() {
  const Lock lock(mutex);
  if (!owns_memory_ || keeps_memory_) {
    quirks -= unbacked;
    return;
  }
  backed_.store(false, std::memory_order_release);
  if (swap) swap->forget(*node);
  ops->free_data_on_node(interface_on(STARPU_MAIN_RAM), STARPU_MAIN_RAM);
  owns_memory_ = false;
}

void Datum::back_for_good() {
  const Lock lock(mutex);
  keeps_memory_ = true;
  back();
}

void Datum::lend(const char* call, unsigned memory_node) {
  starpu::memory_node(call, memory_node);
  const Lock lock(mutex);
  if (is_lent(memory_node) || parent != nullptr || (memory_node == STARPU_MAIN_RAM && has_memory()))
    misuse(call, "the handle has memory on that node already");
  lent_ |= 1U << memory_node;
}

void Datum::begin_visit(unsigned memory_node, bool with_value) {
  const Lock lock(mutex);
  if (!is_visiting(memory_node)) {
    if (!is_lent(memory_node)) allocate_on(memory_node);
    const bool is_current =
        has(pristine) && is_lent(memory_node) && static_cast<int>(memory_node) == home;
    if (with_value && !is_current) transfer(STARPU_MAIN_RAM, memory_node);
  }
  visits_.push_back(memory_node);
}

void Datum::end_visit(unsigned memory_node, bool with_value) {
  const Lock lock(mutex);
  if (with_value) transfer(memory_node, STARPU_MAIN_RAM);
  visits_.erase(std::find(visits_.begin(), visits_.end(), memory_node));
  if (!is_visiting(memory_node) && !is_lent(memory_node))
    ops->free_data_on_node(interface_on(memory_node), memory_node);
}

bool Datum::is_visiting(unsigned memory_node) {
  const Lock lock(mutex);
  return std::find(visits_.begin(), visits_.end(), memory_node) != visits_.end();
}

void Datum::transfer(unsigned from, unsigned to, bool in_launch) {
  if (copy_interface(*ops, {interface_on(from), from}, {interface_on(to), to}, in_launch)) return;
  const unsigned other = std::max(from, to);
  if (starpu_node_get_kind(other) != STARPU_DISK_RAM || ops->pack_data == nullptr ||
      ops->unpack_data == nullptr || ops->to_pointer == nullptr)
    throw Error("a handle's interface has no method to copy between memory nodes " +
                std::to_string(from) + " and " + std::to_string(to));
  void* const object = ops->to_pointer(interface_on(other), other);
  if (to == STARPU_MAIN_RAM) {
    std::size_t bytes = 0;
    void* const packed = read_whole(from, object, bytes);
    ops->unpack_data(this, STARPU_MAIN_RAM, packed, bytes);
  } else {
    void* packed = nullptr;
    starpu_ssize_t bytes = 0;
    ops->pack_data(this, STARPU_MAIN_RAM, &packed, &bytes);
    write_whole(to, object, packed, bytes);
    starpu_free_on_node_flags(STARPU_MAIN_RAM, reinterpret_cast<std::uintptr_t>(packed), bytes, 0);
  }
}

std::string describe(const Datum& data) {
  const std::lock_guard lock(data.node->core->submit_lock);
  return detail::describe(*data.node);
}

}  // namespace plait::starpu
