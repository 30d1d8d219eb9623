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

  // Each tile gets all its updates at once, and the tiles go by anti-diagonals. So the work grows
  // from one corner, which needs the fewest uploads, and finished tiles go back while it goes on.
  // What leads from one diagonal tile to the next is the critical path.
  for (std::size_t sum = 0; sum + 1 < 2 * tiles; ++sum) {
    for (std::size_t j = sum < tiles ? 0 : sum - tiles + 1; 2 * j <= sum; ++j) {
      const std::size_t i = sum - j;
      const auto& last = i <= j + 1 ? urgent : ordinary;
      for (std::size_t k = 0; k < j; ++k) {
        const auto& options = k + 1 == j ? last : ordinary;
        if (i == j)
          rt.submit(options, syrk, a(j, k).read(), a(j, j).update());
        else
          rt.submit(options, gemm, a(i, k).read(), a(j, k).read(), a(i, j).update());
      }
      if (i == j)
        rt.submit(last, potrf, a(j, j).update(), info[j].write());
      else
        rt.submit(last, trsm, a(j, j).read(), a(i, j).update());
    }
  }
  rt.wait();

  for (std::size_t j = 0; j < tiles; ++j)
    example::require(infos[j] == 0,
                     "the matrix is not positive definite in tile column " + std::to_string(j));
}

}  // namespace cholesky
