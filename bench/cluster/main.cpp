// Plait's side of the cluster benchmark, and plain MPI's.
#include <algorithm>
#include <array>
#include <vector>

#include <plait/mpi.hpp>

#include "common/program.hpp"
#include "common/timing.hpp"
#include "measure.hpp"

namespace bench {
namespace {

class ClusterRunner final : public Runner {
 public:
  ClusterRunner(plait::mpi::Runtime& rt, std::span<Cell> cells, int owners) : rt_(rt) {
    for (Cell& cell : cells)
      cells_.push_back(
          rt.world().own(rt.data(cell.value), static_cast<int>(cells_.size()) % owners));
  }

  void submit(std::span<const Step> steps) {
    for (const Step& step : steps)
      step.with_inputs([&](auto... input) {
        const auto kernel = [id = step.id](std::uint64_t& target, auto... values) {
          Cell cell{target};
          Work{id, 0}(cell, Cell{values}...);
          target = cell.value;
        };
        rt_.submit(kernel, cells_[step.target].update(), cells_[input].read()...);
      });
  }

  void run(std::span<const Step> steps) override {
    submit(steps);
    rt_.wait();
  }

 private:
  plait::mpi::Runtime& rt_;
  std::vector<plait::Data<std::uint64_t>> cells_;
};

/// Reports what submitting a task costs the last rank.
void report_last_rank(plait::mpi::Runtime& rt, const std::string& name, std::size_t tasks,
                      Target target, const std::function<void()>& submit) {
  std::vector<double> times(5);
  for (double& time : times) {
    time = example::seconds(submit);
    rt.wait();
    MPI_Bcast(&time, 1, MPI_DOUBLE, rt.world().size() - 1, MPI_COMM_WORLD);
  }
  report_once({"Another rank's task: " + name,
               example::median(times) * 1e9 / static_cast<double>(tasks),
               "ns",
               {},
               target});
}

/// The last rank owns no cell, so no task involves it.
void report_bystander(plait::mpi::Runtime& rt, const Graphs& graphs) {
  const int last = rt.world().size() - 1;
  example::require(last > 0, "a bystander needs two ranks");
  for (const std::string& name : graphs.names) {
    const Graph graph = make_graph(name, graphs.tasks, 16);
    std::vector<Cell> cells(graph.cells);
    ClusterRunner runner(rt, cells, last);
    report_last_rank(rt, name, graphs.tasks, bound(30), [&] { runner.submit(graph.steps); });
  }
}

/// For large data, a bystander also follows the other ranks' caches.
void report_bystander_of_tiles(plait::mpi::Runtime& rt, std::size_t tasks) {
  const Graph graph = make_graph("cholesky", tasks, 16);
  std::vector<plait::Vector<double>> tiles;
  for (std::size_t i = 0; i < graph.cells; ++i) {
    tiles.push_back(
        rt.world().own(rt.vector<double>(1024), static_cast<int>(i) % (rt.world().size() - 1)));
    rt.submit([](std::span<double> tile) { std::ranges::fill(tile, 0); }, tiles.back().write());
  }
  report_last_rank(rt, "cholesky on cells of 8 KiB", tasks, bound(30), [&] {
    for (const Step& step : graph.steps)
      step.with_inputs([&](auto... input) {
        rt.submit([](auto...) {}, tiles[step.target].update(), tiles[input].read()...);
      });
  });
}

double pass_through_tasks(plait::mpi::Runtime& rt, std::size_t bytes, std::size_t round_trips) {
  auto& world = rt.world();
  std::vector<std::uint64_t> words(bytes / sizeof(std::uint64_t));
  const auto ball = world.own(rt.data(std::span(words)), 0);
  const std::array<plait::TaskOptions, 2> sides{{{.at = world.at(1)}, {.at = world.at(0)}}};
  rt.wait();
  const double seconds = time_all([&] {
    for (std::size_t hit = 0; hit < 2 * round_trips; ++hit)
      rt.submit(
          sides[hit % 2], [](std::span<std::uint64_t> v) { ++v.back(); }, ball.update());
    rt.wait();
  });
  example::require(world.rank() != 0 || words.back() == 2 * round_trips, "a pass was lost");
  return seconds;
}

double pass_plainly(std::size_t bytes, std::size_t round_trips) {
  std::vector<std::byte> ball(bytes);
  const int rank = world_rank();
  return time_all([&] {
    for (std::size_t hit = 0; rank < 2 && hit < 2 * round_trips; ++hit) {
      if (static_cast<int>(hit % 2) == rank)
        MPI_Send(ball.data(), static_cast<int>(bytes), MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD);
      else
        MPI_Recv(ball.data(), static_cast<int>(bytes), MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    }
  });
}

void run(const std::string& what, const Graphs& graphs) {
  if (what == "plain") {
    MPI_Init(nullptr, nullptr);
    report_ping_pong(pass_plainly);
    MPI_Finalize();
    return;
  }
  plait::mpi::Runtime rt;
  if (what == "pass" || what == "all")
    report_ping_pong([&](auto bytes, auto trips) { return pass_through_tasks(rt, bytes, trips); });
  if (what == "graphs" || what == "all")
    report_graphs(
        [&](const Setup& setup) {
          return std::make_unique<ClusterRunner>(rt, setup.cells, rt.world().size());
        },
        graphs);
  if (what == "bystander" || what == "all") {
    report_bystander(rt, graphs);
    report_bystander_of_tiles(rt, graphs.tasks);
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  std::string what = "all";
  bench::Graphs graphs{"Tasks on a cluster", bench::times(5), 100'000};
  example::Program program("Times tasks and messages; run it under mpirun");
  program.one_of("--measure", what, {"all", "graphs", "bystander", "pass", "plain"},
                 "plain passes data with MPI alone");
  graphs.add_options(program);
  return program.run(argc, argv, [&] { bench::run(what, graphs); });
}
