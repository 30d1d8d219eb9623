#pragma once

#include <cstddef>

#include <plait/cuda.hpp>
#include <plait/matrix_view.hpp>

using Strip = plait::MatrixView<double>;
using ConstStrip = plait::MatrixView<const double>;

/// The mean of a point of `middle` and its four neighbours. The columns of `left` and `right` that
/// touch `middle` are its halo, and the rows wrap around.
PLAIT_HOST_DEVICE inline double mean_around(ConstStrip left, ConstStrip middle, ConstStrip right,
                                            std::size_t i, std::size_t j) {
  const double north = middle(i == 0 ? middle.rows - 1 : i - 1, j);
  const double south = middle(i + 1 == middle.rows ? 0 : i + 1, j);
  const double west = j == 0 ? left(i, left.cols - 1) : middle(i, j - 1);
  const double east = j + 1 == middle.cols ? right(i, 0) : middle(i, j + 1);
  return (middle(i, j) + north + south + west + east) * 0.2;
}

void smooth_cuda(plait::cuda::Context& context, ConstStrip left, ConstStrip middle,
                 ConstStrip right, Strip next);
