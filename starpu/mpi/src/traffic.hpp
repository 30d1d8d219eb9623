#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/hardware.hpp"

namespace plait::starpu::mpi {

/// Counts this rank's messages.
struct Traffic {
  explicit Traffic(int ranks);

  void count_send(int peer, std::size_t bytes) {
    if (!is_on) return;
    bytes_to[peer] += bytes;
    ++sends;
  }
  /// Unless nothing was ever to be counted.
  void print(int rank) const;

  alignas(detail::apart) std::atomic<std::uint64_t> posted{0};  ///< Changed under the submit lock.

  // Changed under `Wire::lock`.
  alignas(detail::apart) std::atomic<std::uint64_t> ended{0};
  bool is_on;
  bool was_on = is_on;
  std::uint64_t sends = 0;
  std::vector<std::size_t> bytes_to;
};

}  // namespace plait::starpu::mpi
