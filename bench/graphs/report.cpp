#include "report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "verdict.hpp"

namespace bench {
namespace {

std::string judge_cost(const Result& plait, const std::vector<Result>& results) {
  constexpr double target = 3;
  const Result* best = nullptr;
  int rivals = 0;
  for (const Result& result : results) {
    if (result.runtime != "taskflow" && result.runtime != "openmp") continue;
    ++rivals;
    if (best == nullptr || result.nanoseconds < best->nanoseconds) best = &result;
  }
  if (best == nullptr) return "";
  const double ratio = best->nanoseconds / plait.nanoseconds;
  return fmt::format("{}/plait {:.2f}x, target {}x: {}", best->runtime, ratio, target,
                     rivals == 2 ? verdict(ratio >= target) : "needs both taskflow and openmp");
}

std::string judge_insertion(const Result& adapter, const std::vector<Result>& results) {
  constexpr double target = 12;
  const auto starpu = std::ranges::find(results, "starpu-insert", &Result::runtime);
  if (starpu == results.end()) return "";
  const double ratio = starpu->nanoseconds / adapter.nanoseconds;
  return fmt::format("insertion {:.1f}x, target {}x: {}", ratio, target, verdict(ratio >= target));
}

std::string judge_speed_up(const Report& report, const std::string& graph,
                           const std::string& runtime, double speed_up) {
  const bool replay = runtime == "replay";
  if (!replay && runtime != "plait") return "";
  if (!replay && report.cores == 2 && report.work_ns == 1500 && graph != "chain")
    return fmt::format("target 1.6x: {}", verdict(speed_up >= 1.6));
  if (report.cores == 16 && report.work_ns == (replay ? 2000 : 4500) &&
      (graph == "stencil" || graph == "cholesky"))
    return fmt::format("{} target 60%: {}", runtime, verdict(speed_up / report.cores >= 0.6));
  return "";
}

int column_width(const Report& report) { return report.work_ns == 0 ? 15 : 25; }

}  // namespace

void Report::print_heading(const std::vector<std::string>& runtimes) const {
  fmt::print("{} cores, {} ns of work per task. Median ns per task (workers){}.\n{:9}{:>8}", cores,
             work_ns, work_ns == 0 ? "" : ", speed-up over serial, efficiency", "graph", "serial");
  for (const auto& runtime : runtimes) fmt::print("{:>{}}", runtime, column_width(*this));
  fmt::print("\n");
}

void Report::print_graph(const std::string& graph, double serial_nanoseconds,
                         const std::vector<Result>& results) const {
  fmt::print("{:9}{:8.0f}", graph, serial_nanoseconds);
  std::string judgement;
  for (const Result& result : results) {
    const double speed_up = serial_nanoseconds / result.nanoseconds;
    std::string text = fmt::format("{:.0f} ({})", result.nanoseconds, result.workers);
    if (work_ns != 0) text += fmt::format(" {:5.2f}x {:3.0f}%", speed_up, 100 * speed_up / cores);
    fmt::print("{:>{}}", text, column_width(*this));
    if (work_ns == 0 && result.runtime == "plait") judgement = judge_cost(result, results);
    if (work_ns == 0 && result.runtime == "adapter-insert")
      judgement += (judgement.empty() ? "" : "; ") + judge_insertion(result, results);
    judgement += judge_speed_up(*this, graph, result.runtime, speed_up);
  }
  fmt::print("{}{}\n", judgement.empty() ? "" : "  ", judgement);
  std::fflush(stdout);
}

}  // namespace bench
