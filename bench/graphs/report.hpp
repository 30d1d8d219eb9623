// The table that bench-graphs prints, and the targets in it.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace bench {

struct Result {
  std::string runtime;
  unsigned workers;
  double nanoseconds;  ///< Per task.
};

struct Report {
  unsigned cores;
  std::size_t work_ns;

  void print_heading(const std::vector<std::string>& runtimes) const;
  void print_graph(const std::string& graph, double serial_nanoseconds,
                   const std::vector<Result>& results) const;
};

}  // namespace bench
