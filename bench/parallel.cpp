// A data-parallel task beside `omp parallel for`, on the same loop bodies.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <plait/plait.hpp>

#include "child.hpp"
#include "common/program.hpp"
#include "common/timing.hpp"
#include "rows/row.hpp"

namespace {

struct Options {
  std::size_t most = 100'000'000;
  std::size_t workers = 0;
  std::size_t repeat = 5;
};

// Each body gives an element's next value. It grows, so a loop that ran twice or never shows.

struct Axpy {
  static constexpr const char* name = "axpy";
  float operator()(float x, float y) const { return 1.5F * x + y; }
};

struct Roots {
  static constexpr const char* name = "roots";
  float operator()(float x, float y) const {
    for (int round = 0; round < 6; ++round) y = std::sqrt(y * y + x);
    return y;
  }
};

/// The inputs repeat, so that a serial run over one period checks every element.
constexpr std::size_t period = 1021;

/// A loop over a matrix. With one column it is a 1-D loop.
struct Loop {
  plait::MatrixView<const float> x;
  plait::MatrixView<float> y;
  unsigned workers;
  std::size_t count;    ///< Of loops in one sample.
  std::size_t samples;  ///< After one that warms up.

  /// Median seconds per loop, where `sample()` runs `count` of them.
  double time(const std::function<void()>& sample) const {
    sample();
    std::vector<double> times(samples);
    for (double& seconds : times) seconds = example::seconds(sample);
    return example::median(times) / static_cast<double>(count);
  }
};

template <class Body>
void openmp_loop(const Loop& loop) {
  const auto x = loop.x;
  const auto y = loop.y;
  if (y.cols == 1) {
#pragma omp parallel for schedule(static) num_threads(loop.workers) firstprivate(x, y)
    for (std::size_t i = 0; i < y.rows; ++i) y.data[i] = Body{}(x.data[i], y.data[i]);
  } else {
#pragma omp parallel for schedule(static) num_threads(loop.workers) firstprivate(x, y)
    for (std::size_t j = 0; j < y.cols; ++j)
      for (std::size_t i = 0; i < y.rows; ++i) y(i, j) = Body{}(x(i, j), y(i, j));
  }
}

template <class Body>
double time_openmp(const Loop& loop) {
  return loop.time([&] {
    for (std::size_t k = 0; k < loop.count; ++k) openmp_loop<Body>(loop);
  });
}

template <class Body, bool WaitAfterEach>
double time_plait(const Loop& loop) {
  using In = plait::MatrixView<const float>;
  using Out = plait::MatrixView<float>;
  plait::Runtime rt({.cpu_workers = loop.workers});
  const auto input = rt.data(loop.x);
  const auto output = rt.data(loop.y);
  return loop.time([&] {
    for (std::size_t k = 0; k < loop.count; ++k) {
      if (loop.y.cols == 1)
        rt.submit([](std::size_t i, In x, Out y) { y.data[i] = Body{}(x.data[i], y.data[i]); },
                  plait::range(loop.y.rows), input.read(), output.update());
      else
        rt.submit(
            [](std::size_t i, std::size_t j, In x, Out y) { y(i, j) = Body{}(x(i, j), y(i, j)); },
            plait::range(loop.y.rows, loop.y.cols), input.read(), output.update());
      if (WaitAfterEach || k + 1 == loop.count) rt.wait();
    }
  });
}

template <class Body>
void verify(std::span<const float> xs, std::span<const float> ys, std::size_t loops) {
  std::vector<float> expected(std::min(period, ys.size()));
  for (std::size_t k = 0; k < loops; ++k)
    for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = Body{}(xs[i], expected[i]);
  for (std::size_t first = 0; first < ys.size(); first += period) {
    const auto piece = ys.subspan(first, std::min(period, ys.size() - first));
    example::require(std::equal(piece.begin(), piece.end(), expected.begin()),
                     "the result differs from that of the serial run");
  }
}

template <class Body>
void compare(const Options& options, std::size_t rows, std::size_t cols) {
  const std::size_t size = rows * cols;
  std::vector<float> xs(size);
  for (std::size_t i = 0; i < size; ++i) xs[i] = static_cast<float>(i % period + 1);
  const std::size_t count =
      std::clamp<std::size_t>(5'000'000 / std::max<std::size_t>(size, 1), 2, 500);

  constexpr std::array contenders{time_openmp<Body>, time_plait<Body, false>,
                                  time_plait<Body, true>};
  std::array<std::vector<double>, contenders.size()> times;
  // Short loops vary from process to process, so they get several, in turn.
  for (int turn = 0; turn < (size < 10'000'000 ? 3 : 1); ++turn)
    for (std::size_t i = 0; i < contenders.size(); ++i)
      times[i].push_back(bench::in_child(i == 0 ? "OpenMP" : "Plait", [&] {
        std::vector<float> ys(size);
        const double seconds = contenders[i]({{xs.data(), rows, cols},
                                              {ys.data(), rows, cols},
                                              static_cast<unsigned>(options.workers),
                                              count,
                                              options.repeat});
        verify<Body>(xs, ys, count * (options.repeat + 1));
        return seconds;
      }));

  const std::string range =
      cols == 1 ? fmt::format("10^{:.0f}", std::log10(rows)) : fmt::format("{} × {}", rows, cols);
  for (const auto& [table, side] : {std::pair{"Loops", 1}, {"Loops with a wait after each", 2}})
    bench::report({fmt::format("{}: {}, {}", table, Body::name, range),
                   1e6 * example::median(times[side]),
                   "µs",
                   {{"OpenMP", 1e6 * example::median(times[0])}},
                   bench::times(1 / 1.1)});
}

void run(Options options) {
  options.workers =
      plait::Runtime({.cpu_workers = static_cast<unsigned>(options.workers)}).cpu_workers();
  for (std::size_t n = 100; n <= options.most; n *= 10) compare<Axpy>(options, n, 1);
  for (std::size_t n = 100; n <= options.most; n *= 10) compare<Roots>(options, n, 1);
  compare<Axpy>(options, 1000, 1000);
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  example::Program program("Times data-parallel tasks beside OpenMP loops, and checks the results");
  program.number("--most", options.most, "The largest 1-D range", 100);
  program.number("--workers", options.workers, "Threads on each side (default: Plait's)", 1, 1024);
  program.number("--repeat", options.repeat, "Timed samples in each process");
  return program.run(argc, argv, [&] { run(options); });
}
