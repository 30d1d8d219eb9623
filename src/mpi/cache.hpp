#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "mpi/sharing.hpp"

namespace plait::detail {

/// Bounds the copies that each rank keeps, in a way that every rank can follow at next to no cost.
///
/// Each rank has a clock, which counts the bytes that it has been sent. A copy is stamped with the
/// clock, and lasts until that has moved on by the budget. A use renews a copy that is past half of
/// its life, so the ones that go are those that were used longest ago, roughly.
class Cache {
 public:
  Cache(int rank, int ranks, std::size_t budget)
      : rank_(rank), budget_(budget), clocks_(static_cast<std::size_t>(ranks), 1) {}

  /// The holders of the present value, some of whose copies may have expired.
  Holders& holders(Sharing& sharing) const {
    if (sharing.era != era_) [[unlikely]] {
      sharing.era = era_;
      sharing.holders.clear();
    }
    return sharing.holders;
  }

  [[nodiscard]] bool is_valid(const Sharing& sharing, const Holders::Copy& copy) const {
    return sharing.is_small() || age(copy) <= budget_;
  }

  bool has(Sharing& sharing, int rank) const {
    Holders& known = holders(sharing);
    const Holders::Copy* const copy = known.find(rank);
    return rank == sharing.owner || known.are_all || (copy != nullptr && is_valid(sharing, *copy));
  }

  void renew(Sharing& sharing, Holders::Copy& copy) {
    if (!sharing.is_small() && age(copy) > budget_ / 2 && sharing.bytes <= budget_ / 2)
      copy.stamp = occupy(sharing, copy.rank, sharing.bytes);
  }

  /// Counts memory that the data is about to take on a rank, and returns the stamp.
  std::uint64_t occupy(Sharing& sharing, int rank, std::size_t bytes) {
    if (sharing.is_small()) return 0;
    std::uint64_t& clock = clocks_[static_cast<std::size_t>(rank)];
    const std::uint64_t stamp = clock;
    clock += std::max(bytes, Sharing::least_large);
    if (rank == rank_) {
      sharing.resident = stamp;
      residents_.push_back({sharing.self.lock(), stamp});
    }
    return stamp;
  }

  /// Calls `vacate(node)` for this rank's copies that have expired.
  template <class Vacate>
  void trim(Vacate vacate) {
    for (; !residents_.empty() && age({rank_, residents_.front().stamp}) > budget_;
         residents_.pop_front()) {
      const auto& [sharing, stamp] = residents_.front();
      if (sharing->node != nullptr && sharing->resident == stamp) vacate(*sharing->node);
    }
  }

  /// No copy counts any more. Their memory goes as usual.
  void forget_all() { ++era_; }

 private:
  struct Resident {
    std::shared_ptr<Sharing> sharing;
    std::uint64_t stamp;
  };

  [[nodiscard]] std::uint64_t age(const Holders::Copy& copy) const {
    return clocks_[static_cast<std::size_t>(copy.rank)] - copy.stamp;
  }

  int rank_;
  std::uint32_t era_ = 0;
  std::size_t budget_;
  std::vector<std::uint64_t> clocks_;
  std::deque<Resident> residents_;  ///< Oldest first.
};

}  // namespace plait::detail
