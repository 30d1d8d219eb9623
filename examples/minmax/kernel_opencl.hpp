#pragma once

#include <plait/opencl.hpp>

/// Widens a Range variable to include the values of a vector.
inline auto minmax_opencl() {
  const plait::opencl::Program program(R"(
typedef struct { int min, max; } Range;

kernel void include_all(global const int* values, ulong size, global Range* range) {
  Range mine = {INT_MAX, INT_MIN};
  for (ulong i = get_global_id(0); i < size; i += get_global_size(0)) {
    mine.min = min(mine.min, values[i]);
    mine.max = max(mine.max, values[i]);
  }
  // Earlier tasks in this queue have left their share in `range`.
  atomic_min(&range->min, mine.min);
  atomic_max(&range->max, mine.max);
})");
  return program.kernel("include_all", {.items = {16384}});
}
