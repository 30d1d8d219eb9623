#include "factorise.hpp"

#include <cstddef>
#include <string>
#include <vector>

#include "common/program.hpp"
#include "kernels.hpp"

namespace cholesky {
namespace {

constexpr plait::Kernel potrf("potrf", potrf_cpu, PLAIT_CUDA_IMPL(potrf_cuda));
constexpr plait::Kernel trsm("trsm", trsm_cpu, PLAIT_CUDA_IMPL(trsm_cuda));
constexpr plait::Kernel syrk("syrk", syrk_cpu, PLAIT_CUDA_IMPL(syrk_cuda));
constexpr plait::Kernel gemm("gemm", gemm_cpu, PLAIT_CUDA_IMPL(gemm_cuda));

}  // namespace

void factorise(plait::Runtime& rt, const plait::Tiles<double>& a, plait::Place place) {
  use_serial_blas();
  const std::size_t tiles = a.cols();
  const plait::TaskOptions ordinary{.on = place};
  const plait::TaskOptions urgent{.priority = 1, .on = place};

  // Each potrf reports through a handle, so that no kernel waits for a device's answer.
  std::vector<int> infos(tiles);
  std::vector<plait::Data<int>> info;
  info.reserve(tiles);
  for (int& one : infos) info.push_back(rt.data(one));

  // The order is left-looking: a column is first needed when its turn comes and final when the
  // turn ends, so its upload and download overlap the work on other columns. The panel, and the
  // updates that lead from one diagonal tile to the next, are the critical path.
  for (std::size_t j = 0; j < tiles; ++j) {
    for (std::size_t k = 0; k < j; ++k) {
      const bool last = k + 1 == j;
      rt.submit(last ? urgent : ordinary, syrk, a(j, k).read(), a(j, j).update());
      for (std::size_t i = j + 1; i < tiles; ++i)
        rt.submit(last && i == j + 1 ? urgent : ordinary, gemm, a(i, k).read(), a(j, k).read(),
                  a(i, j).update());
    }
    rt.submit(urgent, potrf, a(j, j).update(), info[j].write());
    for (std::size_t i = j + 1; i < tiles; ++i)
      rt.submit(urgent, trsm, a(j, j).read(), a(i, j).update());
  }
  rt.wait();

  for (std::size_t j = 0; j < tiles; ++j)
    example::require(infos[j] == 0,
                     "the matrix is not positive definite in tile column " + std::to_string(j));
}

}  // namespace cholesky
