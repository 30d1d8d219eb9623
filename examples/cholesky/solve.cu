// A triangular solve in one launch. cuBLAS takes a launch or two for every 32 columns, and with
// hundreds of solves those launches, not the GPU, set the pace.
#include "kernels.hpp"

namespace cholesky {
namespace {

constexpr int panel = 32;
constexpr int threads = 128;

using Block = double[panel][panel];

/// Loads a block of L, transposed, with its diagonal inverted. Beyond its edge, L is the identity.
__device__ void stage(ConstTile l, std::size_t row, std::size_t col, Block& block) {
  const int c = threadIdx.x % panel;
  const std::size_t i = row + c;
  double values[panel * panel / threads];
#pragma unroll
  for (int n = 0; n < panel * panel / threads; ++n) {
    const std::size_t j = col + threadIdx.x / panel + n * (threads / panel);
    values[n] = i < l.rows && j <= i ? l(i, j) : i == j;
  }
  __syncthreads();
#pragma unroll
  for (int n = 0; n < panel * panel / threads; ++n)
    block[threadIdx.x / panel + n * (threads / panel)][c] = values[n];
  __syncthreads();
  if (row != col) return;
  if (threadIdx.x < panel) block[c][c] = 1 / block[c][c];
  __syncthreads();
}

// Rows are independent. A thread has one, and solves it by substitution, a panel at a time.
__global__ void __launch_bounds__(threads) substitute(ConstTile l, Tile b) {
  __shared__ __align__(16) Block block;
  const std::size_t row = std::size_t{blockIdx.x} * threads + threadIdx.x;
  const auto load = [&](std::size_t first, double(&values)[panel]) {
#pragma unroll
    for (int c = 0; c < panel; ++c)
      values[c] = row < b.rows && first + c < b.cols ? b(row, first + c) : 0;
  };

  for (std::size_t first = 0; first < b.cols; first += panel) {
    double x[panel];
    load(first, x);
    for (std::size_t earlier = 0; earlier < first; earlier += panel) {
      double known[panel];
      load(earlier, known);
      stage(l, first, earlier, block);
#pragma unroll
      for (int k = 0; k < panel; ++k)
#pragma unroll
        for (int c = 0; c < panel; ++c) x[c] -= known[k] * block[k][c];
    }
    stage(l, first, first, block);
#pragma unroll
    for (int k = 0; k < panel; ++k) {
      x[k] *= block[k][k];
      if (row < b.rows && first + k < b.cols) b(row, first + k) = x[k];
#pragma unroll
      for (int c = k + 1; c < panel; ++c) x[c] -= x[k] * block[k][c];
    }
  }
}

}  // namespace

void solve_narrow(plait::cuda::Context& context, ConstTile l, Tile b) {
  substitute<<<static_cast<unsigned>((b.rows + threads - 1) / threads), threads, 0,
               context.stream()>>>(l, b);
}

}  // namespace cholesky
