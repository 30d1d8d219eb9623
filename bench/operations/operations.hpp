#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "side.hpp"

namespace bench::operations {

/// What one round of an operation works with.
struct Round {
  Side& side;
  std::uint32_t size;
  std::span<Cell> fresh;  ///< `size` cells that are not registered.
  unsigned cores;
  std::uint32_t rounds;  ///< Of busy work, for 5 microseconds.
};

/// What surrounds the rounds.
enum class Setting {
  plain,
  handles,     ///< Only StarPU has them too. They take kilobytes, so `most_peer_handles` at most.
  restarted,   ///< Each round has a runtime of its own, with `size` workers for each core.
  crowded,     ///< There are `size` workers for each core.
  neighbours,  ///< `size` percent of the cores, at least one, have a busy process.
  computing,   ///< Work, also that of the submitter, is nearly all of a round's time.
  matrix,      ///< The round is a factorisation of that size.
};

inline constexpr std::uint32_t registered_cells = 1024;
inline constexpr std::uint32_t most_peer_handles = 10'000;

struct Operation {
  const char* name;
  const char* counts;  ///< What a size is a number of.
  std::array<std::uint32_t, 2> sizes;
  /// Submits a round, and returns the number of things that its time is divided by.
  std::size_t (*submit)(const Round& round);
  Setting setting = Setting::plain;
};

std::span<const Operation> all_operations();

}  // namespace bench::operations
