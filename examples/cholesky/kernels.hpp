// The four operations on tiles. They work on the lower triangle.
#pragma once

#include <cstddef>
#include <string>

#include <plait/cuda.hpp>
#include <plait/matrix_view.hpp>

namespace cholesky {

using Tile = plait::MatrixView<double>;
using ConstTile = plait::MatrixView<const double>;

/// A tile's sizes, in the integer type that BLAS takes.
struct Sizes {
  explicit Sizes(ConstTile tile)
      : rows(static_cast<int>(tile.rows)),
        cols(static_cast<int>(tile.cols)),
        ld(static_cast<int>(tile.ld)) {}
  int rows;
  int cols;
  int ld;
};

/// A = L, where L L' = A. `info` is LAPACK's: 0, or the first pivot that is not positive.
void potrf_cpu(Tile a, int& info);
void potrf_cuda(plait::cuda::Context& context, Tile a, int* info);

/// B = B inverse(L')
void trsm_cpu(ConstTile l, Tile b);
void trsm_cuda(plait::cuda::Context& context, ConstTile l, Tile b);

/// C = C - A A'
void syrk_cpu(ConstTile a, Tile c);
void syrk_cuda(plait::cuda::Context& context, ConstTile a, Tile c);

/// C = C - A B'
void gemm_cpu(ConstTile a, ConstTile b, Tile c);
void gemm_cuda(plait::cuda::Context& context, ConstTile a, ConstTile b, Tile c);

/// `trsm`, as products around solves of at most `widest` columns.
template <class Solve, class Gemm>
void solve_by_halves(ConstTile l, Tile b, std::size_t widest, Solve solve, Gemm gemm) {
  if (b.cols <= widest) return solve(l, b);
  const std::size_t left = (b.cols / widest + 1) / 2 * widest;
  const std::size_t right = b.cols - left;
  const Tile solved(b.data, b.rows, left, b.ld);
  const Tile rest(&b(0, left), b.rows, right, b.ld);
  solve_by_halves({l.data, left, left, l.ld}, solved, widest, solve, gemm);
  gemm(solved, ConstTile(&l(left, 0), right, left, l.ld), rest);
  solve_by_halves({&l(left, left), right, right, l.ld}, rest, widest, solve, gemm);
}

/// Keeps OpenBLAS on the calling thread, because the tasks already fill the cores.
void use_serial_blas();

/// The CPU type that OpenBLAS chose its kernels for.
std::string blas_core();

/// What `trsm_cuda` comes down to, for at most `widest_solve` columns.
inline constexpr int widest_solve = 128;
void solve_narrow(plait::cuda::Context& context, ConstTile l, Tile b);

}  // namespace cholesky
