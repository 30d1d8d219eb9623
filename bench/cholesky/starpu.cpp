// The tiled Cholesky of bench-cholesky --memory-share, through StarPU's dmdas scheduler.
#include <starpu.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <limits>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include <plait/plait.hpp>

#include "child.hpp"
#include "cholesky/host_matrix.hpp"
#include "cholesky/kernels.hpp"
#include "cholesky/problem.hpp"
#include "common/program.hpp"
#include "common/timing.hpp"
#include "memory_share.hpp"
#include "scratch_directory.hpp"

namespace {

using Handle = starpu_data_handle_t;

cholesky::Tile tile_of(void* buffer) {
  return {reinterpret_cast<double*>(STARPU_MATRIX_GET_PTR(buffer)), STARPU_MATRIX_GET_NX(buffer),
          STARPU_MATRIX_GET_NY(buffer), STARPU_MATRIX_GET_LD(buffer)};
}

/// An asynchronous CUDA codelet with a history model.
struct Codelet {
  Codelet(const char* name, starpu_cuda_func_t function,
          std::initializer_list<starpu_data_access_mode> modes) {
    model.type = STARPU_HISTORY_BASED;
    model.symbol = name;
    starpu_codelet_init(&codelet);
    codelet.cuda_funcs[0] = function;
    codelet.cuda_flags[0] = STARPU_CUDA_ASYNC;
    codelet.nbuffers = static_cast<int>(modes.size());
    std::ranges::copy(modes, codelet.modes);
    codelet.model = &model;
  }
  Codelet(const Codelet&) = delete;
  Codelet& operator=(const Codelet&) = delete;

  starpu_perfmodel model{};
  starpu_codelet codelet{};
};

/// A started StarPU with four workers on one card, and the example's kernels as codelets.
class StarPu {
 public:
  explicit StarPu(std::size_t cap) {
    setenv("STARPU_SILENT", "1", 0);
    setenv("STARPU_NWORKER_PER_CUDA", "4", 0);
    if (cap != 0)
      setenv("STARPU_LIMIT_CUDA_MEM", std::to_string(std::max<std::size_t>(cap >> 20, 1)).c_str(),
             1);
    starpu_conf conf{};
    starpu_conf_init(&conf);
    conf.sched_policy_name = "dmdas";
    conf.ncpus = 0;
    conf.ncuda = 1;
    conf.nopencl = 0;
    example::require(starpu_init(&conf) == 0, "this benchmark needs a CUDA device");
  }

  ~StarPu() {
    // Their library handles are tied to StarPU's streams.
    contexts_.clear();
    starpu_shutdown();
  }

  void submit(Codelet& kernel, int priority, std::initializer_list<Handle> handles) {
    starpu_task* task = starpu_task_create();
    task->cl = &kernel.codelet;
    task->cl_arg = this;
    task->priority = priority;
    std::ranges::copy(handles, task->handles);
    example::require(starpu_task_submit(task) == 0, "StarPU refused a task");
  }

  Codelet potrf{"potrf",
                [](void** b, void* self) {
                  cholesky::potrf_cuda(context(self), tile_of(b[0]),
                                       reinterpret_cast<int*>(STARPU_VARIABLE_GET_PTR(b[1])));
                },
                {STARPU_RW, STARPU_W}};
  Codelet trsm{"trsm",
               [](void** b, void* self) {
                 cholesky::trsm_cuda(context(self), tile_of(b[0]), tile_of(b[1]));
               },
               {STARPU_R, STARPU_RW}};
  Codelet syrk{"syrk",
               [](void** b, void* self) {
                 cholesky::syrk_cuda(context(self), tile_of(b[0]), tile_of(b[1]));
               },
               {STARPU_R, STARPU_RW}};
  Codelet gemm{"gemm",
               [](void** b, void* self) {
                 cholesky::gemm_cuda(context(self), tile_of(b[0]), tile_of(b[1]), tile_of(b[2]));
               },
               {STARPU_R, STARPU_R, STARPU_RW}};

 private:
  /// That of the calling worker.
  static plait::cuda::Context& context(void* erased) {
    auto& self = *static_cast<StarPu*>(erased);
    const std::lock_guard lock(self.mutex_);
    cudaStream_t stream = starpu_cuda_get_local_stream();
    return self.contexts_.try_emplace(stream, 0, stream).first->second;
  }

  std::mutex mutex_;
  std::map<cudaStream_t, plait::cuda::Context> contexts_;
};

/// The lower tiles of a matrix, and a status for each diagonal one, registered with StarPU.
class LowerTiles {
 public:
  LowerTiles(cholesky::Tile a, std::size_t tile) : infos_((a.rows + tile - 1) / tile) {
    const auto extent = [&](std::size_t i) { return std::min(tile, a.rows - i * tile); };
    for (std::size_t i = 0; i < count(); ++i)
      for (std::size_t j = 0; j <= i; ++j)
        starpu_matrix_data_register(&handles_.emplace_back(), STARPU_MAIN_RAM,
                                    reinterpret_cast<std::uintptr_t>(&a(i * tile, j * tile)), a.ld,
                                    extent(i), extent(j), sizeof(double));
    for (int& info : infos_)
      starpu_variable_data_register(&handles_.emplace_back(), STARPU_MAIN_RAM,
                                    reinterpret_cast<std::uintptr_t>(&info), sizeof info);
  }
  LowerTiles(const LowerTiles&) = delete;
  LowerTiles& operator=(const LowerTiles&) = delete;
  ~LowerTiles() {
    for (Handle handle : handles_) starpu_data_unregister(handle);
  }

  [[nodiscard]] std::size_t count() const { return infos_.size(); }
  Handle operator()(std::size_t i, std::size_t j) const { return handles_[i * (i + 1) / 2 + j]; }
  [[nodiscard]] Handle info(std::size_t j) const { return (*this)(count(), j); }

  /// Returns once the host's memory is current.
  void wait() const {
    starpu_task_wait_for_all();
    for (Handle handle : handles_) {
      example::require(starpu_data_acquire(handle, STARPU_R) == 0, "StarPU lost a tile");
      starpu_data_release(handle);
    }
  }

 private:
  std::vector<int> infos_;
  std::vector<Handle> handles_;
};

/// The priority of the task that applies column `k` to tile (i, j).
using Priority = int(std::size_t i, std::size_t j, std::size_t k);

int panel_first(std::size_t i, std::size_t j, std::size_t k) {
  return k == j || (k + 1 == j && i <= j + 1) ? 1 : 0;
}
int by_path_to_the_end(std::size_t i, std::size_t j, std::size_t k) {
  return -static_cast<int>(i + j + k);
}
int by_column(std::size_t /*i*/, std::size_t j, std::size_t /*k*/) { return -static_cast<int>(j); }

void factorise(StarPu& starpu, const LowerTiles& a, Priority* priority) {
  const auto release = [](void* handle) { starpu_data_release(static_cast<Handle>(handle)); };
  for (std::size_t j = 0; j < a.count(); ++j) {
    for (std::size_t k = 0; k < j; ++k) {
      starpu.submit(starpu.syrk, priority(j, j, k), {a(j, k), a(j, j)});
      for (std::size_t i = j + 1; i < a.count(); ++i)
        starpu.submit(starpu.gemm, priority(i, j, k), {a(i, k), a(j, k), a(i, j)});
    }
    starpu.submit(starpu.potrf, priority(j, j, j), {a(j, j), a.info(j)});
    for (std::size_t i = j + 1; i < a.count(); ++i)
      starpu.submit(starpu.trsm, priority(i, j, j), {a(j, j), a(i, j)});

    // Column j is final, so its download can overlap the rest. Row j is not needed again.
    for (std::size_t i = j + 1; i < a.count(); ++i)
      starpu_data_acquire_cb(a(i, j), STARPU_R, release, a(i, j));
    for (std::size_t k = 0; k <= j; ++k) starpu_data_wont_use(a(j, k));
  }
  a.wait();
}

/// Operations per second, with the priorities that suit StarPU best under this cap.
double best_rate(const bench::MemoryShare& share, std::size_t cap, std::size_t repeat) {
  // Plait only generates the matrix and checks the factor.
  plait::Runtime rt({.max_devices = 0});
  const cholesky::HostMatrix matrix(share.n, true);
  cholesky::Problem problem(rt, matrix.view(), share.tile);
  StarPu starpu(cap);
  const auto time = [&](Priority* priority) {
    problem.generate();
    double seconds = 0;
    {
      const LowerTiles tiles(matrix.view(), share.tile);
      seconds = example::seconds([&] { factorise(starpu, tiles, priority); });
    }
    problem.verify();
    return seconds;
  };

  // These two calibrate the models.
  time(panel_first);
  time(panel_first);
  Priority* best = panel_first;
  double fastest = std::numeric_limits<double>::infinity();
  for (Priority* priority : {panel_first, by_path_to_the_end, by_column}) {
    const double seconds = time(priority);
    if (seconds >= fastest) continue;
    fastest = seconds;
    best = priority;
  }
  std::vector<double> times(repeat);
  for (double& seconds : times) seconds = time(best);
  return problem.flop() / example::median(times);
}

}  // namespace

int main(int argc, char** argv) {
  bench::MemoryShare share;
  std::size_t repeat = 3;
  example::Program program("Times the tiled Cholesky in StarPU, with and without a memory cap");
  program.number("-n", share.n, "Rows and columns", 1, 1 << 20);
  program.number("--tile", share.tile, "Tile size");
  program.number("--repeat", repeat, "Timed runs under each cap");
  program.number("--memory-share", share.parts, "The cap is one part in so many of the matrix");
  return program.run(argc, argv, [&] {
    const bench::ScratchDirectory home;
    setenv("STARPU_HOME", home.path().c_str(), 1);
    share.compare([&](std::size_t cap) {
      return bench::in_child("StarPU", [&] { return best_rate(share, cap, repeat); });
    });
  });
}
