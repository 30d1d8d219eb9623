// Times a tiled Cholesky factorisation from host memory to host memory, and checks it. Under
// mpirun, the tiles are dealt out over a grid of the ranks.
#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include <plait/mpi.hpp>

#include "common/cluster.hpp"
#include "common/device.hpp"
#include "common/timing.hpp"
#include "host_matrix.hpp"
#include "kernels.hpp"
#include "problem.hpp"

namespace {

struct Options {
  std::string device;
  std::size_t n = 0;
  std::size_t tile = 0;
  std::size_t repeat = 3;
};

void run(Options options) {
  plait::mpi::Runtime rt;
  const bool prints = rt.world().rank() == 0;
  const auto device = example::start_device(rt, options.device);
  if (options.n == 0) options.n = device.is_gpu ? 16384 : 6144;
  if (options.tile == 0) options.tile = device.is_gpu ? 1024 : 384;
  if (prints)
    fmt::print("n {}, tile {}, on {}{}\n", options.n, options.tile, example::on_all(rt, device),
               device.is_gpu ? "" : ", OpenBLAS kernels for " + cholesky::blas_core());

  const cholesky::HostMatrix matrix(options.n, device.is_gpu);
  cholesky::Problem problem(rt, matrix.view(), options.tile);
  rt.world().distribute(problem.tiles());
  // A whole run, because each stream makes its library handles and loads kernels at first use.
  if (device.is_gpu) problem.time(device.place);

  std::vector<double> times;
  double residual = 0;
  for (std::size_t turn = 0; turn < options.repeat; ++turn) {
    times.push_back(problem.time(device.place));
    residual = std::max(residual, problem.verify());
  }
  const double time = example::median(times);
  if (prints)
    fmt::print("{:.4f} s, {:.1f} GFLOP/s, residual {:.1e}\n", time, problem.flop() / time * 1e-9,
               residual);
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  example::Program program("Factorises a random matrix in double precision and checks the result");
  example::add_device_option(program, options.device);
  program.number("-n", options.n, "Rows and columns (default: 16384 on a GPU, else 6144)", 1,
                 1 << 20);
  program.number("--tile", options.tile, "Tile size (default: 1024 on a GPU, else 384)");
  program.number("--repeat", options.repeat, "Timed runs; it prints their median");
  return program.run(argc, argv, [&] { run(options); });
}
