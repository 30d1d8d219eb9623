// A triangular solve in one launch. cuBLAS takes a launch or two for every 32 columns, and with
// hundreds of solves those launches, not the GPU, set the pace.
#include "kernels.hpp"

namespace cholesky {
namespace {

constexpr int warp = 32;
constexpr int panels = widest_solve / warp;
constexpr int half = warp / 2;

// A block has 32 rows of B. Each warp keeps one panel of 32 columns in registers, a row per thread.
// In turn, one warp finishes its panel by substitution, and the later warps subtract its share.
__global__ void __launch_bounds__(widest_solve) substitute(ConstTile l, Tile b) {
  __shared__ double solved[warp][warp];
  __shared__ double staged[panels][half][warp];
  const int lane = threadIdx.x;
  const int panel = threadIdx.y;
  const std::size_t row = std::size_t{blockIdx.x} * warp + lane;
  const std::size_t first = panel * warp;
  auto& mine = staged[panel];

  // Beyond its edge, L goes on as the identity.
  const auto stage = [&](std::size_t from) {
    __syncwarp();
#pragma unroll
    for (int k = 0; k < half; ++k) {
      const std::size_t i = first + lane;
      const std::size_t j = from + k;
      const double value = i < l.rows && j <= i ? l(i, j) : i == j;
      mine[k][lane] = i == j ? 1 / value : value;
    }
    __syncwarp();
  };

  double x[warp];
#pragma unroll
  for (int c = 0; c < warp; ++c) x[c] = row < b.rows && first + c < b.cols ? b(row, first + c) : 0;

  for (int turn = 0; turn < blockDim.y; ++turn) {
    if (turn == panel) {
#pragma unroll
      for (int k = 0; k < warp; ++k) {
        if (k % half == 0) stage(first + k);
        solved[k][lane] = x[k] *= mine[k % half][k];
#pragma unroll
        for (int c = k + 1; c < warp; ++c) x[c] -= x[k] * mine[k % half][c];
      }
    } else if (turn < panel) {
      stage(turn * warp);
    }
    __syncthreads();
    for (int k = 0; k < warp && turn < panel; ++k) {
      if (k == half) stage(turn * warp + half);
      const double known = solved[k][lane];
#pragma unroll
      for (int c = 0; c < warp; ++c) x[c] -= known * mine[k % half][c];
    }
    __syncthreads();
  }

#pragma unroll
  for (int c = 0; c < warp; ++c)
    if (row < b.rows && first + c < b.cols) b(row, first + c) = x[c];
}

}  // namespace

void solve_narrow(plait::cuda::Context& context, ConstTile l, Tile b) {
  const auto groups = [](std::size_t count) {
    return static_cast<unsigned>((count + warp - 1) / warp);
  };
  substitute<<<groups(b.rows), dim3(warp, groups(b.cols)), 0, context.stream()>>>(l, b);
}

}  // namespace cholesky
