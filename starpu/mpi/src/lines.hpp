#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <unordered_map>

#include "graph/edges.hpp"
#include "mpi/transfer.hpp"

namespace plait::starpu::mpi {

/// Messages with one peer, tag and direction form a line, and each waits for the one before it. So
/// they match in the order of submission, whichever handles they have. Numbering them instead would
/// take a count for every tag that was ever used. Submitting side only.
class Lines {
 public:
  /// For the caller to replace. It may be no task.
  detail::TaskRef& last_of(const detail::TaskPool& pool, const detail::Transfer& transfer) {
    if (last_.size() >= limit_) [[unlikely]] {
      std::erase_if(last_, [&](const auto& line) { return is_met(pool, line.second); });
      limit_ = std::max(least_limit, 2 * last_.size());
    }
    const std::uint64_t way = detail::mix(transfer.peer, transfer.sends ? 0 : ~std::uint32_t{0});
    return last_.try_emplace(detail::mix(transfer.id, way), detail::no_task).first->second;
  }

 private:
  static constexpr std::size_t least_limit = 16384;

  std::unordered_map<std::uint64_t, detail::TaskRef> last_;
  std::size_t limit_ = least_limit;
};

}  // namespace plait::starpu::mpi
