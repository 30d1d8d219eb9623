#include "trial.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <memory>

#include "cholesky/host_matrix.hpp"
#include "cholesky/kernels.hpp"
#include "cholesky/problem.hpp"
#include "common/program.hpp"
#include "common/timing.hpp"

namespace bench::operations {
namespace {

/// What some rounds took, and the number of things that they did.
struct Spent {
  double seconds = 0;
  std::size_t things = 0;
};

/// The median of five stretches of rounds, after one that warms up. Slow rounds get fewer.
double median_of(double seconds, const std::function<Spent()>& round) {
  std::vector<double> figures;
  for (double total = 0; figures.size() < 2 || (figures.size() < 6 && total < 3 * seconds);) {
    Spent stretch;
    while (stretch.seconds < seconds / 5) {
      const Spent spent = round();
      stretch.seconds += spent.seconds;
      stretch.things += spent.things;
    }
    total += stretch.seconds;
    figures.push_back(stretch.seconds * 1e9 / static_cast<double>(stretch.things));
  }
  return example::median({figures.begin() + 1, figures.end()});
}

/// They end with this process.
void start_busy_processes(unsigned count) {
  const pid_t parent = getpid();
  for (unsigned i = 0; i < count; ++i) {
    const pid_t child = fork();
    example::require(child >= 0, "cannot start a busy process");
    if (child > 0) continue;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (volatile std::uint64_t hash = 1; getppid() == parent;) hash = busy_work(hash, 1U << 24);
    _exit(0);
  }
}

double time_rounds(const Trial& trial, Start* start, unsigned workers) {
  const Setting setting = trial.operation.setting;
  const std::size_t registered = setting == Setting::restarted ? 1 : registered_cells;
  const std::size_t all = registered + (setting == Setting::handles ? trial.size : 0);
  const auto with_side = [&](Start* which, std::span<Cell> cells, const auto& body) {
    const std::unique_ptr<Side> side(which({cells.first(registered), workers}));
    side->enter([&] {
      body([&] {
        const std::size_t things = trial.operation.submit(
            {*side, trial.size, cells.subspan(registered), trial.cores, trial.rounds});
        side->wait();
        return things;
      });
    });
  };

  std::size_t played = 0;
  double result = 0;
  const auto time = [&](const auto& round) {
    result = median_of(trial.seconds, [&] {
      Spent spent;
      spent.seconds = example::seconds([&] { spent.things = round(); });
      ++played;
      return spent;
    });
  };
  std::vector<Cell> cells(all);
  if (setting == Setting::restarted)
    time([&] { return with_side(start, cells, [](const auto& round) { round(); }), 1U; });
  else
    with_side(start, cells, time);

  std::vector<Cell> expected(all);
  with_side(start_serial, expected, [&](const auto& round) {
    for (std::size_t i = 0; i < played; ++i) round();
  });
  example::require(cells == expected, "the result differs from that of the serial run");
  return result;
}

double time_factorisations(const Trial& trial, Start* start, unsigned workers) {
  const std::unique_ptr<Side> side(start({{}, workers}));
  const TileKernels kernels{cholesky::potrf_cpu, cholesky::trsm_cpu, cholesky::syrk_cpu,
                            cholesky::gemm_cpu};
  // Enough tiles to keep the cores busy, in multiples of BLAS's blocks.
  const double even = trial.size / (3 * std::sqrt(trial.cores));
  const auto tile = 16 * static_cast<std::size_t>(std::clamp(even / 16, 4.0, 24.0));
  cholesky::use_serial_blas();

  // The example makes and checks the matrix. A copy is quicker, and wakes no other runtime.
  const cholesky::HostMatrix original(trial.size, false);
  const cholesky::HostMatrix matrix(trial.size, false);
  const auto copy = [&](Tile from, Tile to) {
    for (std::size_t j = 0; j < from.cols; ++j) std::copy_n(&from(j, j), from.rows - j, &to(j, j));
  };
  plait::Runtime helper({.cpu_workers = trial.cores});
  cholesky::Problem problem(helper, original.view(), tile);
  problem.generate();
  const double result = median_of(trial.seconds, [&] {
    copy(original.view(), matrix.view());
    return Spent{example::seconds([&] { side->factorise(matrix.view(), tile, kernels); }), 1};
  });
  copy(matrix.view(), original.view());
  problem.verify();
  return result;
}

}  // namespace

double nanoseconds(const Trial& trial, Start* start, unsigned workers) {
  try {
    if (trial.operation.setting == Setting::matrix)
      return time_factorisations(trial, start, workers);
    if (trial.operation.setting == Setting::neighbours)
      start_busy_processes(std::max(1U, trial.cores * trial.size / 100));
    return time_rounds(trial, start, workers);
  } catch (const Lacking&) {
    return 0;
  }
}

}  // namespace bench::operations
