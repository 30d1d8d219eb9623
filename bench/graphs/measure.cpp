#include "measure.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "child.hpp"
#include "common/program.hpp"
#include "common/timing.hpp"

namespace bench {
namespace {

class SerialRunner final : public Runner {
 public:
  explicit SerialRunner(const Setup& setup) : setup_(setup) {}

  void run(std::span<const Step> steps) override {
    for (const Step& step : steps) execute(step, setup_.cells.data(), setup_.rounds);
  }

 private:
  Setup setup_;
};

std::unique_ptr<Runner> start_serial(const Setup& setup) {
  return std::make_unique<SerialRunner>(setup);
}

}  // namespace

Workload::Workload(const Graph& graph, std::size_t tasks, std::uint32_t rounds)
    : steps_(std::span(graph.steps).first(tasks)), rounds_(rounds), expected_(graph.cells) {
  play(start_serial, 1, expected_);
}

double Workload::time_serial() const { return time("the serial run", start_serial, 1); }

double Workload::time(const std::string& name, Start* start, unsigned workers) const {
  return in_child(fmt::format("{} with {} workers", name, workers), [&] {
    std::vector<Cell> cells(expected_.size());
    const double nanoseconds = play(start, workers, cells);
    example::require(cells == expected_, "the result differs from that of the serial run");
    return nanoseconds;
  });
}

double Workload::play(Start* start, unsigned workers, std::span<Cell> cells) const {
  const auto runner = start({cells, rounds_, workers});
  runner->warm_up(steps_);
  std::ranges::fill(cells, Cell{});
  return example::seconds([&] { runner->run(steps_); }) * 1e9 / static_cast<double>(steps_.size());
}

}  // namespace bench
