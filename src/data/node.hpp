#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <string>

#include <plait/detail/erased_layout.hpp>
#include <plait/detail/handle.hpp>

#include "data/cuts.hpp"
#include "graph/access_order.hpp"

namespace plait::detail {

class Core;
class PrivateCopies;
class Spill;
struct Copies;
struct Sharing;
struct Turns;

using ViewBytes = std::array<std::byte, max_view_bytes>;

inline bool needs_value(Mode mode) {
  return mode == Mode::read || mode == Mode::update || mode == Mode::commute;
}
inline bool changes_value(Mode mode) { return mode != Mode::read && mode != Mode::scratch; }
inline bool is_private(Mode mode) { return mode == Mode::reduce || mode == Mode::scratch; }

/// What a layer above keeps for a node. It goes with the node, after the last task.
struct Keepsake {
  Keepsake() = default;
  Keepsake(const Keepsake&) = delete;
  Keepsake& operator=(const Keepsake&) = delete;
  virtual ~Keepsake() = default;

  /// Whether it may also go some time after that.
  [[nodiscard]] virtual bool may_linger() const { return false; }
};

/// What a Data<T> refers to. The fields are grouped by the threads that use them.
struct alignas(64) Node {
  /// A node over memory that exists.
  Node(const ErasedLayout& layout, const void* view);
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  static void* operator new(std::size_t size, std::align_val_t alignment);
  static void operator delete(void* memory, std::align_val_t alignment);

  /// A node with packed memory of its own, shaped like a view.
  static std::unique_ptr<Node> like(const ErasedLayout& layout, const void* shape,
                                    Spill* spill = nullptr);

  /// Of a packed copy. For a converted layout, as of its last packing.
  [[nodiscard]] std::size_t bytes() const { return size.load(std::memory_order_relaxed); }
  [[nodiscard]] Node* parent() const { return partition == nullptr ? nullptr : partition->parent; }
  [[nodiscard]] Node& root();

  template <class Visit>
  void for_each_region(Visit visit) const {
    struct Sink final : RegionSink {
      explicit Sink(Visit& function) : visit(function) {}
      void operator()(const Region& region) override {
        if (region.bytes != 0 && region.count != 0) visit(region);
      }
      Visit& visit;
    } sink(visit);
    layout->regions(host.data(), sink);
  }

  // For threads that run tasks. The view is first, so a pointer to the node points to it too.
  ViewBytes host{};
  const ErasedLayout* layout;
  std::unique_ptr<Copies> copies;           ///< Guarded by Coherence.
  std::unique_ptr<PrivateCopies> privates;  ///< Set before the first task that needs it.
  /// What a CPU task may do without asking Coherence.
  std::atomic<Level> on_host{Level::write};
  std::atomic<bool> poisoned{false};  ///< A task failed to give it its value.
  bool excluded = false;              ///< A task has it to itself. Guarded by Exclusion.

  // For the submitting side, under its lock.
  alignas(64) Core* core = nullptr;
  std::uint8_t quick_modes = 0;  ///< A bit for each mode that needs no more than `order.add`.
  Value value = Value::full;
  bool registered = false;  ///< The memory is the program's.
  bool managed = false;     ///< Devices may have valid copies.
  bool away = false;        ///< The value may be on a device only.
  bool met_device = false;  ///< Devices may hold memory for it.
  AccessOrder order;

  Sharing* sharing = nullptr;      ///< Where its value is in a cluster, if it has an owner.
  std::uint32_t shared_below = 0;  ///< Nodes with that among this one and its parts.
  std::uint64_t stamp = 0;         ///< The last submission that looked at this node,
  Mode stamp_mode{};               ///< and the mode that it amounts to there.
  std::uint32_t unsettled_at = 0;  ///< Its place, if in the list that wait() goes through.
  std::atomic<std::uint32_t> references{0};
  std::int32_t referenced_below = 0;  ///< Nodes with references among this one and its parts.
  std::atomic<std::size_t> size;
  std::uint64_t depth = 0;          ///< The longest chain of placed tasks that leads to its value.
  std::uint64_t counted_since = 0;  ///< The Outlook that the next two belong to.
  bool upload_counted = false;
  bool download_counted = false;
  std::shared_ptr<Core> keeps_core;  ///< Only in roots. It outlasts the parts.
  Spill* spill = nullptr;            ///< Set if the memory is in the spill file.
  Partition* partition = nullptr;    ///< That of which it is a part.
  std::size_t position = 0;          ///< Among the parts of that.
  Cuts cuts;
  std::shared_ptr<const Reducer> reducer;   ///< As given for this very node.
  const Reducer* reducer_in_use = nullptr;  ///< Kept alive by `privates`, or on its way there.
  std::unique_ptr<Node> scratch;            ///< Stands in for this node in scratch accesses.
  std::string name;

  std::unique_ptr<Turns> turns;  ///< Set by the submitting side, under Exclusion's lock.
  TaskQueue contenders;          ///< Waiting for the node. Guarded by Exclusion.
  void* storage = nullptr;
  std::unique_ptr<Keepsake> keepsake;
};

/// A name for messages. Submitting side only.
std::string describe(const Node& node);

/// Visits a node and all that it contains.
template <class Visit>
void for_each_below(Node& node, const Visit& visit) {
  visit(node);
  if (node.scratch) visit(*node.scratch);
  for (const auto& partition : node.cuts.all())
    for (const auto& part : partition->parts) for_each_below(*part, visit);
}

}  // namespace plait::detail
