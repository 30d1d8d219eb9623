// Automatic placement beside the better of CPU-only and GPU-only, from tiny inputs to huge ones.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include <plait/cuda.hpp>
#include <plait/plait.hpp>

#include "common/device.hpp"
#include "common/timing.hpp"
#include "job.hpp"
#include "rows/row.hpp"
#include "scratch_directory.hpp"

namespace {

struct Options {
  std::vector<std::string> jobs{"cholesky", "dot"};
  std::size_t least = 1;
  std::size_t most = 100'000'000;
  std::size_t repeat = 25;
};

/// The seconds of each run in a new runtime. Slow runs are repeated less, or not at all.
std::vector<double> measure(bench::Job& job, plait::Place place,
                            const bench::ScratchDirectory& models, std::size_t repeat) {
  plait::Runtime rt({.max_devices = 1, .model_directory = models.path()});
  rt.start(plait::cuda::backend());
  job.warm_up(rt);
  constexpr double enough_seconds = 0.25;
  std::vector<double> times;
  double spent = 0;
  while (times.size() < repeat && spent < enough_seconds)
    spent += times.emplace_back(job.time(rt, place));
  return times;
}

void compare(const std::string& label, bench::Job& job, std::size_t repeat) {
  const double cpu = example::median(measure(job, plait::cpu, {}, repeat));
  const double gpu = example::median(measure(job, plait::cuda::device(), {}, repeat));
  const bench::ScratchDirectory models;
  const double learning = measure(job, {}, models, 1).front();
  const std::vector<double> later = measure(job, {}, models, repeat);
  bench::report({"Automatic placement: " + label,
                 1e3 * example::median(later),
                 "ms",
                 {{"CPU only", 1e3 * cpu}, {"GPU only", 1e3 * gpu}},
                 bench::times(1 / 1.1)});
  fmt::print("  The run without a history took {:.3g} ms, and the next {:.3g} ms\n", 1e3 * learning,
             1e3 * later.front());
}

std::string describe_machine() {
  plait::Runtime rt({.max_devices = 1, .model_directory = ""});
  return fmt::format("{} and {} CPU workers", example::start_device(rt, "cuda").description,
                     rt.cpu_workers());
}

void run(const Options& options) {
  fmt::print("{}\n", describe_machine());
  const auto wanted = [&](const char* job, std::size_t n) {
    return std::ranges::count(options.jobs, job) != 0 && options.least <= n && n <= options.most;
  };

  constexpr std::pair<std::size_t, std::size_t> sizes_and_tiles[] = {
      {128, 64},   {256, 64},   {512, 128},  {1024, 128},
      {2048, 256}, {4096, 512}, {8192, 512}, {16384, 1024}};
  for (const auto& [n, tile] : sizes_and_tiles)
    if (wanted("cholesky", n))
      compare(fmt::format("Cholesky, n {}, tile {}", n, tile), *bench::cholesky_job(n, tile),
              options.repeat);

  for (std::size_t n = 1000; n <= 100'000'000; n *= 10) {
    const std::size_t parts = std::clamp<std::size_t>(n / 25'000, 1, 64);
    if (wanted("dot", n))
      compare(fmt::format("dot, 10^{:.0f}", std::log10(n)), *bench::dot_job(n, parts),
              options.repeat);
  }
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  example::Program program("Times automatic placement beside CPU-only and GPU-only runs");
  program.some_of("--jobs", options.jobs, "Computations to time (default: all)");
  program.number("--least", options.least, "Leave out the sizes below this");
  program.number("--most", options.most, "Leave out the sizes above this");
  program.number("--repeat", options.repeat, "Timed runs of each side, at most");
  return program.run(argc, argv, [&] { run(options); });
}
