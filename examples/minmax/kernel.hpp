#pragma once

#include <climits>
#include <span>

#include <plait/cuda.hpp>
#include <plait/matrix_view.hpp>

/// The default is the empty range, which is the identity of Widen.
struct Range {
  int min = INT_MAX;
  int max = INT_MIN;
};

struct Widen {
  PLAIT_HOST_DEVICE Range operator()(Range a, Range b) const {
    return {a.min < b.min ? a.min : b.min, a.max > b.max ? a.max : b.max};
  }
};

/// Widens `*range` to include the values. Both are in device memory.
void minmax_cuda(plait::cuda::Context& context, std::span<const int> values, Range* range);
