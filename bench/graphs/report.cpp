#include "report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "rows/row.hpp"

namespace bench {
namespace {

/// Each is a runtime's name in the options, and that in a row.
using Names = std::initializer_list<std::pair<const char*, const char*>>;

/// Reports a row if `runtime` was timed, with those of the peers that were.
void report_runtime(const Results& results, const char* runtime, Row row, Names peers) {
  if (!results.runtimes.contains(runtime)) return;
  const auto figure = [&](const char* name) {
    const double nanoseconds = results.runtimes.at(name);
    return row.unit == "x" ? results.serial / nanoseconds : nanoseconds;
  };
  row.plait = figure(runtime);
  for (const auto& [name, label] : peers)
    if (results.runtimes.contains(name)) row.peers.push_back({label, figure(name)});
  report(row);
}

void report_costs(const Results& results) {
  const auto cost = [&](const char* table, Target target = {}) {
    return Row{fmt::format("{}: {}", table, results.graph), 0, "ns", {}, target};
  };
  report_runtime(results, "plait", cost("Cost per task", times(3)),
                 {{"taskflow", "Taskflow"},
                  {"openmp", "OpenMP"},
                  {"openmp-team", "OpenMP, 2 threads or more"},
                  {"starpu", "StarPU"}});
  report_runtime(results, "replay", cost("Cost per replayed task"), {});
  report_runtime(results, "adapter-insert", cost("starpu_task_insert", times(12)),
                 {{"starpu-insert", "StarPU"}});
  report_runtime(results, "adapter", cost("starpu_task_submit"), {{"starpu", "StarPU"}});
  if (results.runtimes.contains("plait") && results.runtimes.contains("traced")) {
    Row row = cost("Cost of tracing a task", bound(50));
    row.plait = std::max(0.0, results.runtimes.at("traced") - results.runtimes.at("plait"));
    report(row);
  }
}

Target speed_up_target(const Results& results, bool replay) {
  const auto& [graph, cores, work_ns, serial, runtimes] = results;
  if (!replay && cores == 2 && work_ns == 1500 && graph != "chain") return bound(1.6);
  if (cores == 16 && work_ns == (replay ? 2000 : 4500) &&
      (graph == "stencil" || graph == "cholesky"))
    return bound(0.6 * cores);
  return {};
}

void report_speed_ups(const Results& results) {
  const std::string what = fmt::format("Speed-up over a serial loop: {}, {} µs", results.graph,
                                       static_cast<double>(results.work_ns) / 1000);
  report_runtime(results, "plait", {what, 0, "x", {}, speed_up_target(results, false)},
                 {{"taskflow", "Taskflow"}, {"openmp", "OpenMP"}, {"starpu", "StarPU"}});
  report_runtime(results, "replay",
                 {what + ", replayed", 0, "x", {}, speed_up_target(results, true)}, {});
  report_runtime(results, "adapter-insert", {what + ", StarPU's API", 0, "x"},
                 {{"starpu-insert", "StarPU"}});
}

}  // namespace

void report_graph(const Results& results) {
  (results.work_ns == 0 ? report_costs : report_speed_ups)(results);
}

}  // namespace bench
