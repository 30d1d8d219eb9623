#include "measure.hpp"

#include <fmt/format.h>
#include <mpi.h>

#include <algorithm>
#include <vector>

#include "common/program.hpp"
#include "common/timing.hpp"

namespace bench {
namespace {

constexpr int turns = 5;

}  // namespace

int world_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

int world_size() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

void report_once(Row row) {
  row.what += fmt::format(", {} ranks", world_size());
  if (world_rank() == 0) report(row);
}

double time_all(const std::function<void()>& body) {
  MPI_Barrier(MPI_COMM_WORLD);
  double seconds = example::seconds(body);
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

void Graphs::add_options(example::Program& program) {
  program.some_of("--graphs", names, "The graphs to time");
  program.number("--tasks", tasks, "Tasks in each graph");
}

void report_graphs(const std::function<std::unique_ptr<Runner>(const Setup&)>& start,
                   const Graphs& graphs) {
  const std::size_t tasks = graphs.tasks;
  for (const std::string& name : graphs.names) {
    const Graph graph = make_graph(name, tasks, 16);
    std::vector<Cell> cells(graph.cells);
    std::vector<Cell> expected(graph.cells);
    std::vector<double> times;
    {
      const auto runner = start({cells, 0, 0});
      for (int turn = 0; turn < turns; ++turn) {
        times.push_back(time_all([&] { runner->run(graph.steps); }));
        for (const Step& step : graph.steps) execute(step, expected.data(), 0);
      }
    }
    for (auto i = static_cast<std::size_t>(world_rank()); i < cells.size();
         i += static_cast<std::size_t>(world_size()))
      example::require(cells[i] == expected[i], "the result differs from that of the serial run");
    report_once({graphs.table + ": " + name,
                 example::median(times) * 1e9 / static_cast<double>(tasks),
                 "ns",
                 {},
                 graphs.target});
  }
}

void report_ping_pong(const std::function<double(std::size_t, std::size_t)>& play) {
  example::require(world_size() >= 2, "passing data needs two ranks");
  struct Message {
    const char* name;
    std::size_t bytes;
    Target target;
  };
  for (const auto& [name, bytes, target] : {Message{"8 bytes", 8, times(1.0 / 3)},
                                            {"64 KiB", 64 << 10, {}},
                                            {"16 MiB", 16 << 20, times(0.9)}}) {
    const std::size_t round_trips =
        std::clamp<std::size_t>((std::size_t{64} << 20) / bytes, 10, 10'000);
    std::vector<double> seconds(turns);
    for (double& time : seconds) time = play(bytes, round_trips);
    report_once({fmt::format("A message through tasks, one way: {}", name),
                 example::median(seconds) * 1e6 / static_cast<double>(2 * round_trips),
                 "µs",
                 {},
                 target});
  }
}

}  // namespace bench
