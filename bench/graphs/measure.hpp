#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "runner.hpp"

namespace bench {

/// The first steps of a graph, and what a serial run makes of them.
class Workload {
 public:
  Workload(const Graph& graph, std::size_t tasks, std::uint32_t rounds);

  /// Nanoseconds per task in a plain loop.
  [[nodiscard]] double time_serial() const;

  /// Nanoseconds per task, from the first submission to the end of the wait. It runs in a process
  /// of its own. Throws if the result is not that of the serial run.
  [[nodiscard]] double time(const std::string& name, Start* start, unsigned workers) const;

 private:
  /// Warms the runtime up, clears the cells, and times the steps.
  double play(Start* start, unsigned workers, std::span<Cell> cells) const;

  std::span<const Step> steps_;
  std::uint32_t rounds_;
  std::vector<Cell> expected_;
};

}  // namespace bench
