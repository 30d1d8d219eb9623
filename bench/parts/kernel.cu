#include "kernel.hpp"

namespace bench {
namespace {

constexpr unsigned step_threads = 256;
constexpr unsigned rows_per_block = 4 * step_threads;

__global__ void step(std::uint32_t* first, std::size_t rows, std::size_t ld, std::uint32_t amount) {
  std::uint32_t* const column = first + blockIdx.y * ld;
  for (unsigned i = threadIdx.x; i < rows_per_block; i += step_threads)
    if (const std::size_t row = blockIdx.x * rows_per_block + i; row < rows)
      column[row] = 3 * column[row] + amount;
}

}  // namespace

void launch_step(cudaStream_t stream, plait::MatrixView<std::uint32_t> matrix,
                 std::uint32_t amount) {
  const dim3 blocks((matrix.rows + rows_per_block - 1) / rows_per_block, matrix.cols);
  step<<<blocks, step_threads, 0, stream>>>(matrix.data, matrix.rows, matrix.ld, amount);
}

}  // namespace bench
