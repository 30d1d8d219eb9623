// Tiny OpenCL kernels through Plait, beside bare enqueues and StarPU.
#include <fmt/format.h>

#include <vector>

#include "common/program.hpp"
#include "common/timing.hpp"
#include "rows/row.hpp"
#include "sides.hpp"
#include "work.hpp"

namespace {

struct Options {
  std::size_t device = 0;
  std::size_t tasks = 20'000;
  std::size_t handles = 256;
  std::size_t repeat = 5;
};

/// The median microseconds per task. An untimed run builds the kernel and uploads the cells.
double time_side(const char* name, void (*side)(const bench::Trial&), const Options& options,
                 std::size_t handles) {
  std::vector<std::uint64_t> cells(handles);
  std::vector<double> times;
  const bench::Trial trial{static_cast<int>(options.device), cells, options.tasks,
                           [&](const std::function<void()>& run) {
                             run();
                             while (times.size() < options.repeat)
                               times.push_back(example::seconds(run));
                           }};
  side(trial);

  std::vector<std::uint64_t> expected(handles);
  for (std::size_t turn = 0; turn <= options.repeat; ++turn)
    trial.for_each_task([&](std::size_t cell, std::uint64_t id) {
      expected[cell] = bench::mix(expected[cell], id);
    });
  example::require(cells == expected, fmt::format("{} gave a wrong result", name));
  return example::median(times) * 1e6 / static_cast<double>(options.tasks);
}

void compare(const Options& options, std::size_t handles) {
  const double bare = time_side("OpenCL", bench::run_bare, options, handles);
  const double plait = time_side("Plait", bench::run_plait, options, handles);
  bench::Row row{handles == 1 ? "Tiny OpenCL kernels: a chain"
                              : fmt::format("Tiny OpenCL kernels: {} chains", handles),
                 plait,
                 "µs",
                 {{"Bare enqueues", bare}}};
#ifdef BENCH_HAS_STARPU
  const double starpu = time_side("StarPU", bench::run_starpu, options, handles);
  row.peers.push_back({"StarPU", starpu});
  row.target = bench::bound(starpu / 2);
#else
  bench::leave_out("StarPU beside OpenCL kernels", "CMake found none with OpenCL");
#endif
  bench::report(row);
}

void run(const Options& options) {
  const plait::BackendInfo found = plait::probe(plait::opencl::backend());
  if (found.devices.empty()) return bench::leave_out("OpenCL kernels", found.why_absent);
  example::require(options.device < found.devices.size(),
                   fmt::format("there are only {} OpenCL devices", found.devices.size()));
  fmt::print("{}\n", found.devices[options.device].name);
  compare(options, 1);
  compare(options, options.handles);
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  example::Program program("Times tiny OpenCL kernels through Plait, StarPU and bare enqueues");
  program.number("--device", options.device, "The number that plait-info shows; default 0", 0);
  program.number("--tasks", options.tasks, "Kernels in each run");
  program.number("--handles", options.handles, "Independent chains in the second row");
  program.number("--repeat", options.repeat, "Timed runs of each side");
  return program.run(argc, argv, [&] { run(options); });
}
