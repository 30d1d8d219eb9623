#include "kernel.hpp"

#include <cub/block/block_reduce.cuh>

#include "common/grid.cuh"

namespace {

__global__ void add_dot(const double* x, const double* y, std::size_t size, double* sum) {
  double mine = 0;
  for (auto i = example::first_index(); i < size; i += example::index_stride()) mine += x[i] * y[i];

  using Reduce = cub::BlockReduce<double, example::block_size>;
  __shared__ Reduce::TempStorage storage;
  const double block = Reduce(storage).Sum(mine);
  // Earlier tasks on this stream have left their share in `sum`.
  if (threadIdx.x == 0) atomicAdd(sum, block);
}

}  // namespace

void dot_cuda(plait::cuda::Context& context, std::span<const double> x, std::span<const double> y,
              double* sum) {
  add_dot<<<example::blocks_for(x.size()), example::block_size, 0, context.stream()>>>(
      x.data(), y.data(), x.size(), sum);
}
