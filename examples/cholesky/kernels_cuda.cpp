#include <cstddef>

#include <plait/cublas.hpp>
#include <plait/cusolver.hpp>

#include "common/cuda_check.hpp"
#include "kernels.hpp"

namespace cholesky {
namespace {

using plait::cuda::check;
using plait::cuda::Context;

constexpr double one = 1;
constexpr double minus_one = -1;

/// The device memory that potrf works in. It belongs to one stream and grows in that stream's
/// order, so neither its use nor its growth waits for the device.
class Workspace {
 public:
  explicit Workspace(Context& context) : stream_(context.stream()) {}
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() { cudaFree(memory_); }

  double* reserve(std::size_t size) {
    if (size > size_) {
      if (memory_ != nullptr) example::check(cudaFreeAsync(memory_, stream_));
      memory_ = nullptr;
      size_ = 0;
      example::check(cudaMallocAsync(&memory_, size * sizeof(double), stream_));
      size_ = size;
    }
    return static_cast<double*>(memory_);
  }

 private:
  cudaStream_t stream_;
  void* memory_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace

void potrf_cuda(Context& context, Tile a, int* info) {
  auto* solver = plait::cuda::cusolver(context);
  const Sizes out(a);
  int size = 0;
  check(
      cusolverDnDpotrf_bufferSize(solver, CUBLAS_FILL_MODE_LOWER, out.rows, a.data, out.ld, &size));
  double* workspace = context.local<Workspace>().reserve(static_cast<std::size_t>(size));
  check(cusolverDnDpotrf(solver, CUBLAS_FILL_MODE_LOWER, out.rows, a.data, out.ld, workspace, size,
                         info));
}

void trsm_cuda(Context& context, ConstTile l, Tile b) {
  solve_by_halves(
      l, b, widest_solve, [&](auto... tiles) { solve_narrow(context, tiles...); },
      [&](auto... tiles) { gemm_cuda(context, tiles...); });
}

void syrk_cuda(Context& context, ConstTile a, Tile c) {
  const Sizes in(a);
  check(cublasDsyrk(plait::cuda::cublas(context), CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, in.rows,
                    in.cols, &minus_one, a.data, in.ld, &one, c.data, Sizes(c).ld));
}

void gemm_cuda(Context& context, ConstTile a, ConstTile b, Tile c) {
  const Sizes in(a);
  const Sizes out(c);
  check(cublasDgemm(plait::cuda::cublas(context), CUBLAS_OP_N, CUBLAS_OP_T, out.rows, out.cols,
                    in.cols, &minus_one, a.data, in.ld, b.data, Sizes(b).ld, &one, c.data, out.ld));
}

}  // namespace cholesky
