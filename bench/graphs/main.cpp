// Runs the same task graphs through Plait and its peers.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <set>
#include <string>
#include <vector>

#include <plait/plait.hpp>

#include "common/program.hpp"
#include "common/timing.hpp"
#include "measure.hpp"
#include "report.hpp"
#include "rows/row.hpp"
#include "scratch_directory.hpp"

namespace bench {
namespace {

struct Contender {
  std::string name;
  Start* start;
  bool tuned = true;   ///< Gets its best worker count.
  bool brief = false;  ///< Gets a fifth of the tasks, because each costs it microseconds.
  unsigned least_workers = 1;
};

std::vector<Contender> all_contenders() {
  return {
      {.name = "plait", .start = start_plait, .tuned = false},
      {.name = "replay", .start = start_replay, .tuned = false},
      {.name = "traced", .start = start_traced, .tuned = false},
#ifdef BENCH_HAS_TASKFLOW
      {.name = "taskflow", .start = start_taskflow},
#endif
#ifdef BENCH_HAS_OPENMP
      {.name = "openmp", .start = start_openmp},
      {.name = "openmp-team", .start = start_openmp, .least_workers = 2},
#endif
#ifdef BENCH_HAS_STARPU
      {.name = "starpu", .start = start_starpu, .brief = true},
      {.name = "starpu-insert", .start = start_starpu_insert, .brief = true},
#endif
#ifdef BENCH_HAS_ADAPTER
      {.name = "adapter", .start = start_adapter, .tuned = false},
      {.name = "adapter-insert", .start = start_adapter_insert, .tuned = false},
#endif
  };
}

struct Options {
  std::size_t tasks = 100'000;
  std::size_t work_ns = 0;
  std::size_t workers = 0;
  std::size_t least_workers = 1;
  std::size_t repeat = 5;
  std::size_t width = 16;
  std::vector<std::string> graphs = graph_names();
  std::vector<std::string> runtimes{"plait",   "replay",        "traced", "taskflow",
                                    "openmp",  "openmp-team",   "starpu", "starpu-insert",
                                    "adapter", "adapter-insert"};
};

unsigned best_worker_count(const Contender& contender, const Workload& trial, unsigned least,
                           unsigned cores) {
  std::set<unsigned> counts;
  for (const unsigned count : {1U, 2U, cores / 2, cores - 1, cores})
    counts.insert(std::clamp(count, std::min(least, cores), cores));
  unsigned best = cores;
  double fastest = std::numeric_limits<double>::infinity();
  // Two passes, so that one disturbed run does not cost a peer its best count.
  for (int pass = 0; pass < 2; ++pass)
    for (const unsigned count : counts) {
      const double nanoseconds = trial.time(contender.name, contender.start, count);
      if (nanoseconds >= fastest) continue;
      fastest = nanoseconds;
      best = count;
    }
  return best;
}

void compare(const std::string& name, const std::vector<Contender>& contenders,
             const Options& options, std::uint32_t rounds, unsigned cores) {
  const Graph graph = make_graph(name, options.tasks, static_cast<std::uint32_t>(options.width));
  const Workload full(graph, options.tasks, rounds);
  const Workload brief(graph, (options.tasks + 4) / 5, rounds);

  const auto least = static_cast<unsigned>(options.least_workers);
  std::vector<unsigned> workers(contenders.size(), cores);
  std::string choices;
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    const Contender& one = contenders[i];
    if (!one.tuned) continue;
    workers[i] = best_worker_count(one, brief, std::max(least, one.least_workers), cores);
    choices += fmt::format(", {} {}", one.name, workers[i]);
  }
  fmt::print("Workers for {}: plait {}{}\n", name, cores, choices);

  // The runtimes take turns, so that a drift in the machine's speed reaches them all.
  std::vector<double> serial;
  std::vector<std::vector<double>> samples(contenders.size());
  for (std::size_t turn = 0; turn < options.repeat; ++turn) {
    serial.push_back(full.time_serial());
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      const Contender& one = contenders[i];
      samples[i].push_back((one.brief ? brief : full).time(one.name, one.start, workers[i]));
    }
  }
  Results results{name, cores, options.work_ns, example::median(serial)};
  for (std::size_t i = 0; i < contenders.size(); ++i)
    results.runtimes[contenders[i].name] = example::median(samples[i]);
  report_graph(results);
}

void run(const Options& options) {
  // Keeps StarPU's calibration files out of the user's home.
  const ScratchDirectory home;
  setenv("STARPU_HOME", home.path().c_str(), 1);

  const auto all = all_contenders();
  std::vector<Contender> contenders;
  contenders.reserve(options.runtimes.size());
  for (const auto& name : options.runtimes) {
    if (const auto one = std::ranges::find(all, name, &Contender::name); one != all.end())
      contenders.push_back(*one);
    else
      leave_out(name + " in bench-graphs", "CMake did not find it");
  }

  const unsigned cores =
      plait::Runtime({.cpu_workers = static_cast<unsigned>(options.workers)}).cpu_workers();
  const std::uint32_t rounds = rounds_for(static_cast<double>(options.work_ns));
  for (const auto& name : options.graphs) compare(name, contenders, options, rounds, cores);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  bench::Options options;
  example::Program program("Times five task graphs in Plait and its peers, and checks the results");
  program.number("--tasks", options.tasks, "Tasks in each graph");
  program.number("--work-ns", options.work_ns, "Busy work in each task (default: none)", 0,
                 100'000'000);
  program.number("--workers", options.workers,
                 "Plait's workers, and the most that a peer gets (default: Plait's)", 1, 1024);
  program.number("--least-workers", options.least_workers, "The fewest workers that a peer gets");
  program.number("--repeat", options.repeat, "Timed runs of each runtime");
  program.number("--width", options.width, "Width of the stencil", 3, 1 << 20);
  program.some_of("--graphs", options.graphs, "Graphs to run (default: all)");
  program.some_of("--runtimes", options.runtimes, "Runtimes to time (default: all)");
  return program.run(argc, argv, [&] { bench::run(options); });
}
