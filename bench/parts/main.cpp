// A task on a whole matrix and tasks on its tiles in turn, all on one GPU, beside bare launches of
// the same kernels on one allocation.
#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include <plait/cuda.hpp>
#include <plait/plait.hpp>

#include "common/device.hpp"
#include "common/timing.hpp"
#include "device_array.hpp"
#include "kernel.hpp"
#include "rows/row.hpp"

namespace {

using Element = std::uint32_t;
using View = plait::MatrixView<Element>;

constexpr int rounds = 10;
constexpr int timed_runs = 5;

/// The median microseconds of a round. The first run is not timed.
template <class Round, class Finish>
double time_rounds(Round round, Finish finish) {
  std::vector<double> times;
  for (int run = 0; run <= timed_runs; ++run) {
    const double seconds = example::seconds([&] {
      for (int i = 0; i < rounds; ++i) round();
      finish();
    });
    if (run != 0) times.push_back(seconds);
  }
  return example::median(times) * 1e6 / rounds;
}

double time_bare(std::vector<Element>& values, std::size_t side, std::size_t rows,
                 std::size_t cols) {
  const auto memory = bench::device_array<Element>(values.size());
  const std::size_t bytes = values.size() * sizeof(Element);
  example::check(cudaMemcpy(memory.get(), values.data(), bytes, cudaMemcpyDefault));
  const double time = time_rounds(
      [&] {
        bench::launch_step(nullptr, {memory.get(), side, side}, 1);
        for (std::size_t j = 0; j < side; j += cols)
          for (std::size_t i = 0; i < side; i += rows)
            bench::launch_step(nullptr, {memory.get() + j * side + i, rows, cols, side}, i + 7 * j);
      },
      [] { example::check(cudaDeviceSynchronize()); });
  example::check(cudaMemcpy(values.data(), memory.get(), bytes, cudaMemcpyDefault));
  return time;
}

double time_plait(plait::Runtime& rt, std::vector<Element>& values, std::size_t side,
                  std::size_t rows, std::size_t cols) {
  const plait::cuda::Pinned pinned{std::span(values)};
  const auto whole = rt.data(View(values.data(), side, side));
  const auto tiles = whole.tile(rows, cols);
  const auto step = plait::cuda::impl([](plait::cuda::Context& context, View view, Element amount) {
    bench::launch_step(context.stream(), view, amount);
  });
  const double time = time_rounds(
      [&] {
        rt.submit(step, whole.update(), Element{1});
        for (std::size_t j = 0; j < side; j += cols)
          for (std::size_t i = 0; i < side; i += rows)
            rt.submit(step, tiles(i / rows, j / cols).update(), static_cast<Element>(i + 7 * j));
      },
      [&] { rt.drain(); });
  rt.wait();
  return time;
}

void compare(plait::Runtime& rt, std::size_t side, std::size_t rows, std::size_t cols) {
  std::vector<Element> expected(side * side);
  std::ranges::generate(expected, [next = Element{0}]() mutable { return next++; });
  std::vector<Element> values = expected;
  const double bare = time_bare(expected, side, rows, cols);
  const double plait = time_plait(rt, values, side, rows, cols);
  example::require(values == expected, "Plait and the bare launches differ");
  bench::report({fmt::format("A whole and its parts in turn: {} MiB in {} × {} tiles",
                             side * side * sizeof(Element) >> 20, side / rows, side / cols),
                 plait,
                 "µs",
                 {{"Bare launches", bare}}});
}

}  // namespace

int main(int argc, char** argv) {
  example::Program program("Times tasks on a matrix and on its tiles in turn, on one GPU");
  return program.run(argc, argv, [] {
    plait::Runtime rt({.max_devices = 1, .model_directory = ""});
    example::require(example::start_device(rt, "auto").is_gpu,
                     "this benchmark needs a CUDA device");
    compare(rt, 512, 512, 128);
    compare(rt, 8192, 8192, 512);
    compare(rt, 8192, 1024, 1024);
  });
}
