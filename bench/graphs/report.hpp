// The rows of bench-graphs, and their targets.
#pragma once

#include <cstddef>
#include <map>
#include <string>

namespace bench {

/// What came of one graph.
struct Results {
  std::string graph;
  unsigned cores;
  std::size_t work_ns;
  double serial = 0;
  std::map<std::string, double> runtimes{};  ///< Nanoseconds per task, as is `serial`.
};

void report_graph(const Results& results);

}  // namespace bench
