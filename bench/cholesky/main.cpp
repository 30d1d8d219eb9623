// The tiled Cholesky example, host to host, beside cuSOLVER on a matrix that is already on the GPU,
// or beside itself with less GPU memory.
#include <fmt/format.h>

#include <vector>

#include <plait/plait.hpp>

#include "cholesky/host_matrix.hpp"
#include "cholesky/problem.hpp"
#include "common/device.hpp"
#include "common/timing.hpp"
#include "memory_share.hpp"
#include "resident.hpp"
#include "rows/row.hpp"

namespace {

struct Options {
  std::size_t n = 0;
  std::size_t tile = 0;
  std::size_t repeat = 3;
  std::size_t memory_share = 0;
};

bench::Target target_for(std::size_t n, std::size_t tile) {
  if (n == 32768) return bench::times(0.95);
  if (n != 16384 || (tile != 512 && tile != 1024)) return {};
  return bench::bound(tile == 512 ? 16 : 30);
}

void compare(plait::Runtime& rt, plait::MatrixView<double> matrix, std::size_t tile,
             std::size_t repeat) {
  cholesky::Problem problem(rt, matrix, tile);
  const plait::Place gpu = plait::cuda::device();
  // Each stream makes its library handles and loads kernels at first use.
  problem.time(gpu);

  std::vector<double> tiled;
  std::vector<double> resident;
  for (std::size_t turn = 0; turn < repeat; ++turn) {
    tiled.push_back(problem.time(gpu));
    problem.verify();
    problem.generate();
    resident.push_back(bench::time_resident_potrf(matrix));
    problem.verify();
  }
  const double rate = problem.flop() / example::median(tiled) * 1e-12;
  const double resident_rate = problem.flop() / example::median(resident) * 1e-12;
  bench::report({fmt::format("Cholesky on a GPU: n {}, tile {}", matrix.rows, tile),
                 rate,
                 "TFLOP/s",
                 {{"cuSOLVER, resident", resident_rate}},
                 target_for(matrix.rows, tile)});
}

void run_capped(const Options& options) {
  bench::MemoryShare share{.parts = options.memory_share};
  if (options.n != 0) share.n = options.n;
  if (options.tile != 0) share.tile = options.tile;
  const cholesky::HostMatrix matrix(share.n, true);
  share.compare([&](std::size_t cap) {
    plait::Runtime rt({.max_devices = 1, .device_memory = cap, .model_directory = ""});
    const plait::Place gpu = example::start_device(rt, "cuda").place;
    cholesky::Problem problem(rt, matrix.view(), share.tile);
    problem.time(gpu);
    std::vector<double> times;
    for (std::size_t turn = 0; turn < options.repeat; ++turn) {
      times.push_back(problem.time(gpu));
      problem.verify();
    }
    return problem.flop() / example::median(times);
  });
}

void run(const Options& options) {
  if (options.memory_share != 0) return run_capped(options);
  // One device, the one that cuSOLVER uses.
  plait::Runtime rt({.max_devices = 1, .model_directory = ""});
  const auto device = example::start_device(rt, "auto");
  example::require(device.is_gpu, "this benchmark needs a CUDA device");
  fmt::print("{}\n", device.description);

  using Sizes = std::vector<std::size_t>;
  for (const std::size_t n : options.n != 0 ? Sizes{options.n} : Sizes{16384, 32768}) {
    const cholesky::HostMatrix matrix(n, true);
    const Sizes usual = n < 32768 ? Sizes{512, 1024} : Sizes{1024, 2048};
    for (const std::size_t tile : options.tile != 0 ? Sizes{options.tile} : usual)
      compare(rt, matrix.view(), tile, options.repeat);
  }
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  example::Program program("Times the tiled Cholesky beside cuSOLVER, and checks both factors");
  program.number("-n", options.n, "Rows and columns (default: 16384, then 32768)", 1, 1 << 20);
  program.number("--tile", options.tile, "Tile size (default: two that suit n)");
  program.number("--repeat", options.repeat, "Timed runs of each side");
  program.number("--memory-share", options.memory_share,
                 "Instead, cap the GPU's memory at one part in so many of the matrix, such as 3");
  return program.run(argc, argv, [&] { run(options); });
}
