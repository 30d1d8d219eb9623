#include <cblas.h>

#include "kernels.hpp"

// OpenBLAS has this routine of LAPACK's, but no header for it.
extern "C" void dpotrf_(const char* triangle, const int* n, double* a, const int* ld, int* info);

namespace cholesky {

void potrf_cpu(Tile a, int& info) {
  const Sizes sizes(a);
  dpotrf_("L", &sizes.rows, a.data, &sizes.ld, &info);
}

// With AVX-512, OpenBLAS multiplies twice as fast as it solves. Halving turns most into products.
void trsm_cpu(ConstTile l, Tile b) {
  const auto narrow = [](ConstTile triangle, Tile columns) {
    const Sizes out(columns);
    cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, out.rows, out.cols,
                1, triangle.data, Sizes(triangle).ld, columns.data, out.ld);
  };
  solve_by_halves(l, b, 16, narrow, gemm_cpu);
}

void syrk_cpu(ConstTile a, Tile c) {
  const Sizes in(a);
  cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, in.rows, in.cols, -1, a.data, in.ld, 1,
              c.data, Sizes(c).ld);
}

void gemm_cpu(ConstTile a, ConstTile b, Tile c) {
  const Sizes in(a);
  const Sizes out(c);
  cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, out.rows, out.cols, in.cols, -1, a.data,
              in.ld, b.data, Sizes(b).ld, 1, c.data, out.ld);
}

void use_serial_blas() { openblas_set_num_threads(1); }

std::string blas_core() { return openblas_get_corename(); }

}  // namespace cholesky
