// What the cluster benchmarks share. Each reports its own side's rows, which cluster.sh joins.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "common/program.hpp"
#include "graphs/runner.hpp"
#include "rows/row.hpp"

namespace bench {

int world_rank();
int world_size();

/// Reports on rank 0, with the number of ranks added to the name.
void report_once(Row row);

/// The seconds of the slowest rank, from a barrier on.
double time_all(const std::function<void()>& body);

struct Graphs {
  std::string table;
  Target target;
  std::size_t tasks;
  std::vector<std::string> names = {"stencil", "cholesky", "random"};

  void add_options(example::Program& program);
};

/// Reports the nanoseconds per task of the graphs, with cell i on rank i mod the number of ranks.
/// Throws if a rank's cells differ from those of a serial run.
void report_graphs(const std::function<std::unique_ptr<Runner>(const Setup&)>& start,
                   const Graphs& graphs);

/// `play(bytes, round_trips)` passes a buffer between ranks 0 and 1, and returns the seconds.
/// This reports the time one way.
void report_ping_pong(const std::function<double(std::size_t, std::size_t)>& play);

}  // namespace bench
