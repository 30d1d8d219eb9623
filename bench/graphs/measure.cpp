#include "measure.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <exception>
#include <functional>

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

/// The calling process must have no other thread.
double in_child(const std::string& what, const std::function<double()>& function) {
  std::array<int, 2> ends{};
  example::require(pipe(ends.data()) == 0, "cannot create a pipe");
  std::fflush(nullptr);
  double result = 0;
  const pid_t child = fork();
  if (child == 0) {
    try {
      result = function();
      _exit(write(ends[1], &result, sizeof result) == sizeof result ? 0 : 1);
    } catch (const std::exception& error) {
      fmt::print(stderr, "{}\n", error.what());
      _exit(1);
    }
  }
  close(ends[1]);
  const bool answered = read(ends[0], &result, sizeof result) == sizeof result;
  close(ends[0]);
  int status = 0;
  example::require(child > 0 && waitpid(child, &status, 0) == child && status == 0 && answered,
                   fmt::format("{} failed (wait status {})", what, status));
  return result;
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
  runner->run(steps_.first(steps_.size() / 2));
  return example::seconds([&] { runner->run(steps_); }) * 1e9 / static_cast<double>(steps_.size());
}

}  // namespace bench
