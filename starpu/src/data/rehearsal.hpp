// Finds out what an interface's methods would allocate and copy, without letting them do it.
//
// The core keeps one block for each copy on a device, and copies by regions. While a rehearsal
// runs, the allocations of its thread on its node are dealt out of one block, and copies to them
// are reported as regions. So any interface that has `any_to_any` gets the core's coherence,
// eviction and overlap of copies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <plait/detail/erased_layout.hpp>

#include "data/nodes.hpp"

namespace plait::starpu {

class Rehearsal {
 public:
  /// An address that stands for the start of a block, and that no memory has.
  static constexpr std::uintptr_t nowhere = std::uintptr_t{1} << 60;

  /// Without a block, allocations lie from `nowhere` on.
  explicit Rehearsal(unsigned node, void* block = nullptr)
      : node_(node),
        block_(static_cast<std::byte*>(block)),
        outer_(std::exchange(current_, this)) {}
  Rehearsal(const Rehearsal&) = delete;
  Rehearsal& operator=(const Rehearsal&) = delete;
  ~Rehearsal() { current_ = outer_; }

  /// This thread's rehearsal, if it is one for the node.
  static Rehearsal* on(unsigned node) {
    return current_ != nullptr && current_->node_ == node ? current_ : nullptr;
  }

  std::uintptr_t allocate(std::size_t bytes);
  void copy(Runs from, Runs to, std::size_t bytes, std::size_t count);

  /// Of the block.
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Gets the regions, if it is set.
  detail::RegionSink* sink = nullptr;
  /// The copies have no block to go to, so their regions follow each other.
  bool packs = false;

 private:
  static inline constinit thread_local Rehearsal* current_ = nullptr;

  unsigned node_;
  std::byte* block_;
  Rehearsal* outer_;
  std::size_t size_ = 0;
};

}  // namespace plait::starpu
