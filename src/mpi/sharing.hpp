#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "data/node.hpp"

namespace plait::detail {

class Planner;

/// The ranks that have been sent a value, in that order.
class Holders {
 public:
  struct Copy {
    int rank;
    std::uint64_t stamp;  ///< See Cache.
  };

  bool are_all = false;  ///< Every rank has it for good, listed or not.

  Copy* find(int rank) {
    if (copies_.size() > few) {
      const std::uint32_t at = positions_[static_cast<std::size_t>(rank)];
      return at < copies_.size() && copies_[at].rank == rank ? &copies_[at] : nullptr;
    }
    for (Copy& copy : copies_)
      if (copy.rank == rank) return &copy;
    return nullptr;
  }

  Copy& add(int rank, int ranks) {
    copies_.push_back({rank, 0});
    if (copies_.size() > few) [[unlikely]] {
      positions_.resize(static_cast<std::size_t>(ranks));
      for (std::size_t i = copies_.size() == few + 1 ? 0 : copies_.size() - 1; i < copies_.size();
           ++i)
        positions_[static_cast<std::size_t>(copies_[i].rank)] = static_cast<std::uint32_t>(i);
    }
    return copies_.back();
  }

  void clear() {
    copies_.clear();
    are_all = false;
  }
  [[nodiscard]] std::size_t size() const { return copies_.size(); }
  [[nodiscard]] const Copy& operator[](std::size_t i) const { return copies_[i]; }
  [[nodiscard]] std::size_t position(const Copy& copy) const {
    return static_cast<std::size_t>(&copy - copies_.data());
  }

 private:
  static constexpr std::size_t few = 8;

  std::vector<Copy> copies_;
  std::vector<std::uint32_t> positions_;  ///< By rank. Stale entries fail the test in `find`.
};

/// Where a node's value is. The ranks work this out alike, so none ever has to ask. No two nodes
/// with an owner share memory. Submitting side only.
struct alignas(64) Sharing {
  /// Smaller data has no page of its own to give back, so its copies last. Tasks get it straight
  /// from its owner, so only the two ranks know of a copy.
  static constexpr std::size_t least_large = 8192;
  [[nodiscard]] bool is_small() const { return bytes < least_large; }
  void note_change() {
    holders.clear();
    is_blank = false;
  }

  Planner* planner = nullptr;
  std::uint64_t id = 0;
  std::size_t bytes = 0;
  int owner = 0;
  std::uint32_t era = 0;  ///< That of the cache, when the holders were last looked at.

  bool is_blank = false;  ///< It is known to have no value, so moving it takes no message.
  /// The holders then are the ranks besides the owner that have a partial result.
  bool is_reducing = false;
  /// The node has no owner. This lasts for one reduction, whose root is `owner`.
  bool is_replicated = false;
  Holders holders;

  std::uint64_t reduction_id = 0;
  std::uint64_t reduction_step = 0;
  std::size_t reduction_position = 0;

  // These are this rank's own.
  Node* node = nullptr;  ///< Null once this has been dissolved.
  std::weak_ptr<Sharing> self;
  std::size_t position = 0;
  std::uint64_t resident = 0;  ///< The stamp under which it takes memory here, or 0.
};

}  // namespace plait::detail
