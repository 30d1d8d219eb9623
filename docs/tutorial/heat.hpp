// The CPU kernels of the tutorial, for a ring that is cut into parts.
#pragma once

#include <cstddef>
#include <span>

#include <plait/plait.hpp>

using In = std::span<const double>;
using Out = std::span<double>;

/// One step of cell `i` of the middle part.
struct DiffuseCell {
  PLAIT_HOST_DEVICE void operator()(std::size_t i, In left, In middle, In right, Out next) const {
    const double before = i == 0 ? left.back() : middle[i - 1];
    const double after = i + 1 == middle.size() ? right.front() : middle[i + 1];
    next[i] = (before + 2 * middle[i] + after) / 4;
  }
};

inline void diffuse(In left, In middle, In right, Out next) {
  for (std::size_t i = 0; i < next.size(); ++i) DiffuseCell()(i, left, middle, right, next);
}

inline void add_up(In cells, double& total) {
  for (const double heat : cells) total += heat;
}
