// Times everything but the plain task, through both of Plait's APIs and on its peers.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <string>
#include <vector>

#include <plait/runtime.hpp>

#include "child.hpp"
#include "common/program.hpp"
#include "module.hpp"
#include "rows/row.hpp"
#include "trial.hpp"

namespace bench::operations {
namespace {

enum class Workers { all, one, best, best_of_several };

struct Contender {
  const char* option;
  const char* name;
  Workers workers;
  Start* start = nullptr;
  const char* module = option;  ///< Has the side if `start` is null.

  [[nodiscard]] std::string module_name() const {
    return fmt::format("bench-operations-{}", module);
  }
};

const Contender contenders[] = {
    {"plait", "Plait", Workers::all, start_plait},
    {"adapter", "Plait", Workers::all},
    {"taskflow", "Taskflow", Workers::best},
    {"openmp", "OpenMP", Workers::best_of_several},
    {"openmp-1", "OpenMP, 1 thread", Workers::one, nullptr, "openmp"},
    {"starpu", "StarPU", Workers::best},
    {"lapack", "LAPACK", Workers::all, start_lapack},
};

struct Options {
  std::vector<std::string> operations;
  std::vector<std::string> runtimes;
  std::vector<std::string> sizes{"small", "large"};
  std::size_t milliseconds = 20;
};

bool has(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

/// The numbers of workers to take the fastest of. Near-empty tasks never gain from more than a few.
std::set<unsigned> worker_counts(Workers workers, const Trial& trial) {
  const Setting setting = trial.operation.setting;
  const bool is_light = setting == Setting::plain || setting == Setting::handles;
  if (workers == Workers::one) return is_light ? std::set{1U} : std::set<unsigned>{};
  if (setting == Setting::restarted || setting == Setting::crowded)
    return {trial.size * trial.cores};
  if (workers == Workers::all || setting == Setting::matrix) return {trial.cores};
  const unsigned least = workers == Workers::best ? 1 : 2;
  if (is_light) return {least, std::max(least, std::min(4U, trial.cores))};
  return {std::max(least, trial.cores / 2), std::max(least, trial.cores - 1), trial.cores};
}

/// 0 if the contender does not have the operation.
double fastest(const Contender& contender, Trial trial) {
  const Setting setting = trial.operation.setting;
  if (contender.start == start_lapack && setting != Setting::matrix) return 0;
  if (contender.workers != Workers::all && setting == Setting::handles) {
    if (contender.option != std::string("starpu")) return 0;
    trial.size = std::min(trial.size, most_peer_handles);
  }
  // The kernel's time slices last milliseconds.
  if (setting == Setting::crowded || setting == Setting::neighbours ||
      setting == Setting::computing)
    trial.seconds *= 5;

  double best = 0;
  for (const unsigned workers : worker_counts(contender.workers, trial)) {
    const auto what =
        fmt::format("{} on {} with {} workers", trial.operation.name, contender.option, workers);
    const double time = in_child(what, [&] {
      // By default libgomp spins for milliseconds, also on a core that the awaited thread needs.
      if (setting != Setting::plain && setting != Setting::computing)
        setenv("OMP_WAIT_POLICY", "passive", 0);
      Start* start = contender.start;
      if (start == nullptr) start = load_from_module<Start>(contender.module_name(), "start_side");
      return nanoseconds(trial, start, workers);
    });
    if (time == 0) break;
    best = best == 0 ? time : std::min(best, time);
  }
  return best;
}

void compare(const Trial& trial, const Options& options) {
  const Operation& operation = trial.operation;
  const bool computes = operation.setting == Setting::computing;
  const bool is_long =
      computes || operation.setting == Setting::restarted || operation.setting == Setting::matrix;
  const auto row = [&](const char* table) {
    return Row{fmt::format("{}: {}, {} {}", table, operation.name, trial.size, operation.counts),
               0,
               is_long ? "µs" : "ns",
               {},
               times(computes ? 1 / 1.1 : 2)};
  };
  Row native = row("Operations");
  Row adapted = row("StarPU's operations");
  for (const Contender& contender : contenders) {
    const std::string option = contender.option;
    if (!has(options.runtimes, option)) continue;
    const double figure = fastest(contender, trial) / (is_long ? 1000 : 1);
    if (figure == 0) continue;
    if (option == "plait" || option == "adapter")
      (option == "plait" ? native : adapted).plait = figure;
    else
      native.peers.push_back({contender.name, figure});
    if (option == "starpu") adapted.peers.push_back({contender.name, figure});
  }
  for (const Row& one : {native, adapted})
    if (one.plait != 0) report(one);
}

void run(const Options& options) {
  const unsigned cores = plait::Runtime().cpu_workers();
  const std::uint32_t rounds = rounds_for(5000);
  const double seconds = static_cast<double>(options.milliseconds) / 1000;
  for (const Operation& operation : all_operations())
    for (const bool large : {false, true})
      if (has(options.operations, operation.name) && has(options.sizes, large ? "large" : "small"))
        compare({operation, operation.sizes[large ? 1 : 0], cores, rounds, seconds}, options);
}

}  // namespace
}  // namespace bench::operations

int main(int argc, char** argv) {
  using namespace bench::operations;
  Options options;
  for (const Operation& one : all_operations()) options.operations.emplace_back(one.name);
  for (const Contender& one : contenders)
    if (one.start != nullptr || exists(bench::module_path(one.module_name())))
      options.runtimes.emplace_back(one.option);
    else
      bench::leave_out(fmt::format("{} in bench-operations", one.option), "CMake did not find it");

  example::Program program("Times handles, access modes and crowded machines, beside the peers");
  program.some_of("--operations", options.operations, "What to time");
  program.some_of("--runtimes", options.runtimes, "On what; adapter is StarPU's API on Plait");
  program.some_of("--sizes", options.sizes, "Which of each operation's sizes");
  program.number("--milliseconds", options.milliseconds, "Time for each figure, about");
  return program.run(argc, argv, [&] { run(options); });
}
