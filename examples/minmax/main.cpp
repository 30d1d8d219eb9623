// The least and the greatest of many numbers: a reduction over a type of the program's own.
#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include <plait/plait.hpp>

#include "common/device.hpp"
#include "common/random.hpp"
#include "kernel.hpp"
#include "kernel_opencl.hpp"

namespace {

void minmax_cpu(std::span<const int> values, Range& range) {
  // A local cannot alias the values, so the loop vectorises.
  Range found = range;
  for (const int value : values) found = Widen()(found, {value, value});
  range = found;
}

Range range_of(plait::Runtime& rt, plait::Place place, std::span<const int> values,
               std::size_t parts) {
  const plait::Kernel minmax_kernel("minmax", minmax_cpu, PLAIT_CUDA_IMPL(minmax_cuda),
                                    minmax_opencl());
  const auto range = rt.variable(Range());
  range.reduce_with(Range(), Widen());
  const auto all = rt.data(values);
  for (const auto& part : all.split(parts))
    rt.submit({.on = place}, minmax_kernel, part.read(), range.reduce());
  return *rt.acquire(range.read());
}

void run(const std::string& choice, std::size_t n, std::size_t parts) {
  plait::Runtime rt;
  const auto device = example::start_device(rt, choice);

  std::vector<int> values(n);
  for (std::size_t i = 0; i < n; ++i) values[i] = static_cast<int>(example::random_bits(i));

  const Range range = range_of(rt, device.place, values, parts);
  fmt::print("range of {} numbers on {}: {} to {}\n", n, device.description, range.min, range.max);
  const auto [min, max] = std::ranges::minmax(values);
  example::require(range.min == min && range.max == max,
                   fmt::format("a serial loop gives {} to {}", min, max));
}

}  // namespace

int main(int argc, char** argv) {
  std::string device;
  std::size_t n = 10'000'000;
  std::size_t parts = 64;
  example::Program program("Finds and checks the range of random numbers");
  example::add_device_option(program, device, {"cuda", "opencl"});
  program.number("-n", n, "Numbers");
  program.number("--parts", parts, "Tasks");
  return program.run(argc, argv, [&] { run(device, n, parts); });
}
