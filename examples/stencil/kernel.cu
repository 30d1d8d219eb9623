#include "kernel.hpp"

#include "common/grid.cuh"

namespace {

__global__ void smooth_points(ConstStrip left, ConstStrip middle, ConstStrip right, Strip next) {
  for (auto at = example::first_index(); at < next.rows * next.cols;
       at += example::index_stride()) {
    const std::size_t i = at % next.rows;
    const std::size_t j = at / next.rows;
    next(i, j) = mean_around(left, middle, right, i, j);
  }
}

}  // namespace

void smooth_cuda(plait::cuda::Context& context, ConstStrip left, ConstStrip middle,
                 ConstStrip right, Strip next) {
  const unsigned blocks = example::blocks_for(next.rows * next.cols);
  smooth_points<<<blocks, example::block_size, 0, context.stream()>>>(left, middle, right, next);
}
