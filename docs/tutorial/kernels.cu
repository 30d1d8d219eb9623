#include <plait/cuda_range.cuh>

#include "kernels.hpp"

void diffuse_cuda(plait::cuda::Context& context, In left, In middle, In right, Out next) {
  plait::cuda::for_each(context, plait::range(next.size()), DiffuseCell(), left, middle, right,
                        next);
}

__global__ void add_cells(In cells, double* total) {
  double mine = 0;
  for (std::size_t i = threadIdx.x; i < cells.size(); i += blockDim.x) mine += cells[i];
  atomicAdd(total, mine);
}

void add_up_cuda(plait::cuda::Context& context, In cells, double* total) {
  add_cells<<<1, 256, 0, context.stream()>>>(cells, total);
}
