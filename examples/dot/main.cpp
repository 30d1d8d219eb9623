// A dot product: each part of the vectors adds its share to one sum. Under mpirun, each rank
// takes a block of the parts, and all get the sum.
#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <vector>

#include <plait/mpi.hpp>

#include "common/cluster.hpp"
#include "common/device.hpp"
#include "common/random.hpp"
#include "kernel.hpp"
#include "kernel_opencl.hpp"

namespace {

void dot_cpu(std::span<const double> x, std::span<const double> y, double& sum) {
  sum += std::transform_reduce(x.begin(), x.end(), y.begin(), 0.0);
}

double dot(plait::mpi::Runtime& rt, plait::Place place, std::span<const double> xs,
           std::span<const double> ys, std::size_t parts) {
  const plait::Kernel dot_kernel("dot", dot_cpu, PLAIT_CUDA_IMPL(dot_cuda), dot_opencl());
  double total = 0;
  const auto sum = rt.data(total);
  sum.reduce_with(0.0, std::plus{});
  const auto x = rt.data(xs).split(parts);
  const auto y = rt.data(ys).split(parts);
  rt.world().distribute(x, plait::mpi::block);
  rt.world().distribute(y, plait::mpi::block);
  for (std::size_t i = 0; i < parts; ++i)
    rt.submit({.on = place}, dot_kernel, x[i].read(), y[i].read(), sum.reduce());
  rt.wait();
  return total;
}

void run(const std::string& choice, std::size_t n, std::size_t parts) {
  plait::mpi::Runtime rt;
  const auto device = example::start_device(rt, choice);

  std::vector<double> xs(n);
  std::vector<double> ys(n);
  long double expected = 0;
  double magnitude = 0;
  for (std::size_t i = 0; i < n; ++i) {
    xs[i] = example::random_real(2 * i);
    ys[i] = example::random_real(2 * i + 1);
    expected += static_cast<long double>(xs[i]) * ys[i];
    magnitude += std::abs(xs[i] * ys[i]);
  }

  const double total = dot(rt, device.place, xs, ys, parts);
  if (rt.world().rank() == 0)
    fmt::print("dot product of {} elements on {}: {:.12g}\n", n, example::on_all(rt, device),
               total);
  // The order of a reduction is free, so the rounding varies.
  example::require(std::abs(total - expected) <= 1e-13 * magnitude,
                   fmt::format("a serial loop gives {:.12g}", expected));
}

}  // namespace

int main(int argc, char** argv) {
  std::string device;
  std::size_t n = 10'000'000;
  std::size_t parts = 64;
  example::Program program("Computes and checks a dot product");
  example::add_device_option(program, device, {"cuda", "opencl"});
  program.number("-n", n, "Elements in each vector");
  program.number("--parts", parts, "Tasks");
  return program.run(argc, argv, [&] { run(device, n, parts); });
}
