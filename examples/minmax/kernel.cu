#include "kernel.hpp"

#include <cub/block/block_reduce.cuh>

#include "common/grid.cuh"

namespace {

__global__ void include_all(const int* values, std::size_t size, Range* range) {
  Range mine;
  for (auto i = example::first_index(); i < size; i += example::index_stride())
    mine = Widen()(mine, {values[i], values[i]});

  using Reduce = cub::BlockReduce<Range, example::block_size>;
  __shared__ Reduce::TempStorage storage;
  const Range block = Reduce(storage).Reduce(mine, Widen());
  // Earlier tasks on this stream have left their share in `range`.
  if (threadIdx.x == 0) {
    atomicMin(&range->min, block.min);
    atomicMax(&range->max, block.max);
  }
}

}  // namespace

void minmax_cuda(plait::cuda::Context& context, std::span<const int> values, Range* range) {
  include_all<<<example::blocks_for(values.size()), example::block_size, 0, context.stream()>>>(
      values.data(), values.size(), range);
}
