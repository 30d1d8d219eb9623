#pragma once

#include "operations.hpp"

namespace bench::operations {

struct Trial {
  const Operation& operation;
  std::uint32_t size;
  unsigned cores;
  std::uint32_t rounds;  ///< As in Round.
  double seconds;        ///< To spend on the timed rounds, about.
};

/// Times an operation in this process, in nanoseconds for each thing that it counts. Returns 0 if
/// the side does not have it, and throws if the result is wrong.
double nanoseconds(const Trial& trial, Start* start, unsigned workers);

}  // namespace bench::operations
