// A five-point stencil on a torus that is cut into strips of columns. There is no barrier between
// the steps: a strip waits only for itself and its two neighbours. Under mpirun, each rank
// takes a block of the strips.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <plait/mpi.hpp>

#include "common/cluster.hpp"
#include "common/device.hpp"
#include "common/random.hpp"
#include "common/timing.hpp"
#include "kernel.hpp"
#include "kernel_opencl.hpp"

namespace {

struct Options {
  std::string device;
  std::size_t n = 2048;
  std::size_t strip = 64;
  std::size_t steps = 50;
};

void smooth_cpu(ConstStrip left, ConstStrip middle, ConstStrip right, Strip next) {
  for (std::size_t j = 0; j < next.cols; ++j)
    for (std::size_t i = 0; i < next.rows; ++i) next(i, j) = mean_around(left, middle, right, i, j);
}

std::vector<double> smooth(plait::mpi::Runtime& rt, plait::Place place, std::vector<double> grid,
                           const Options& options) {
  const plait::Kernel smooth_kernel("smooth", smooth_cpu, PLAIT_CUDA_IMPL(smooth_cuda),
                                    smooth_opencl());
  const std::size_t n = options.n;
  std::vector<double> other(grid.size());
  auto now = rt.data(Strip(grid.data(), n, n)).tile(n, options.strip);
  auto next = rt.data(Strip(other.data(), n, n)).tile(n, options.strip);
  rt.world().distribute(now, plait::mpi::block);
  rt.world().distribute(next, plait::mpi::block);
  const std::size_t strips = now.cols();
  for (std::size_t step = 0; step < options.steps; ++step) {
    for (std::size_t s = 0; s < strips; ++s)
      rt.submit({.on = place}, smooth_kernel, now(0, (s + strips - 1) % strips).read(),
                now(0, s).read(), now(0, (s + 1) % strips).read(), next(0, s).write());
    std::swap(now, next);
  }
  for (const auto& strip : now) rt.world().gather(strip, 0);
  rt.wait();
  return options.steps % 2 == 0 ? std::move(grid) : std::move(other);
}

/// Shares no code with the kernels, so that it also checks their halos.
std::vector<double> smooth_serially(std::vector<double> grid, const Options& options) {
  const std::size_t n = options.n;
  const auto wrap = [n](std::size_t index) { return index < n ? index : index - n; };
  std::vector<double> next(grid.size());
  for (std::size_t step = 0; step < options.steps; ++step) {
    const ConstStrip a(grid.data(), n, n);
    for (std::size_t j = 0; j < n; ++j)
      for (std::size_t i = 0; i < n; ++i)
        next[i + j * n] = (a(i, j) + a(wrap(i + n - 1), j) + a(wrap(i + 1), j) +
                           a(i, wrap(j + n - 1)) + a(i, wrap(j + 1))) *
                          0.2;
    std::swap(grid, next);
  }
  return grid;
}

void run(const Options& options) {
  plait::mpi::Runtime rt;
  const auto device = example::start_device(rt, options.device);

  std::vector<double> grid(options.n * options.n);
  for (std::size_t i = 0; i < grid.size(); ++i) grid[i] = example::random_real(i);

  std::vector<double> result;
  const double time = example::seconds([&] { result = smooth(rt, device.place, grid, options); });
  if (rt.world().rank() != 0) return;
  fmt::print("{} steps on {} x {} points on {}: {:.3f} s\n", options.steps, options.n, options.n,
             example::on_all(rt, device), time);
  const auto close = [](double a, double b) { return std::abs(a - b) <= 1e-13; };
  example::require(std::ranges::equal(result, smooth_serially(grid, options), close),
                   "the result differs from that of a serial loop");
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  example::Program program("Smooths a grid with a five-point stencil and checks the result");
  example::add_device_option(program, options.device, {"cuda", "opencl"});
  program.number("-n", options.n, "Rows and columns", 1, 1 << 20);
  program.number("--strip", options.strip, "Columns in each task");
  program.number("--steps", options.steps, "Sweeps over the grid");
  return program.run(argc, argv, [&] { run(options); });
}
