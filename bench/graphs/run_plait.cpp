#include <string>
#include <vector>

#include <plait/plait.hpp>

#include "runner.hpp"
#include "scratch_directory.hpp"

namespace bench {
namespace {

plait::Config configure(const Setup& setup, const std::string& trace_file) {
  plait::Config config{.cpu_workers = setup.workers};
  if (!trace_file.empty()) config.trace_file = trace_file;
  return config;
}

class PlaitRunner : public Runner {
 public:
  explicit PlaitRunner(const Setup& setup, const std::string& trace_file = "")
      : rt_(configure(setup, trace_file)), rounds_(setup.rounds) {
    for (Cell& cell : setup.cells) cells_.push_back(rt_.data(cell));
  }

  void run(std::span<const Step> steps) override {
    submit(steps);
    rt_.wait();
  }

 protected:
  void submit(std::span<const Step> steps) {
    for (const Step& step : steps)
      step.with_inputs([&](auto... input) {
        rt_.submit(Work{step.id, rounds_}, cells_[step.target].update(), cells_[input].read()...);
      });
  }

  plait::Runtime rt_;

 private:
  std::vector<plait::Data<Cell>> cells_;
  std::uint32_t rounds_;
};

class ReplayRunner final : public PlaitRunner {
 public:
  using PlaitRunner::PlaitRunner;

  /// The first launches of a recording measure its tasks and plan again.
  void warm_up(std::span<const Step> steps) override {
    recording_ = rt_.record([&] { submit(steps); });
    for (int launch = 0; launch < 3; ++launch) run(steps);
  }

  void run(std::span<const Step> /*steps*/) override {
    rt_.launch(recording_);
    rt_.wait();
  }

 private:
  plait::Recording recording_;
};

class TracedRunner final : private ScratchDirectory, public PlaitRunner {
 public:
  explicit TracedRunner(const Setup& setup)
      : PlaitRunner(setup, ScratchDirectory::path() + "/trace") {}
};

}  // namespace

std::unique_ptr<Runner> start_traced(const Setup& setup) {
  return std::make_unique<TracedRunner>(setup);
}

std::unique_ptr<Runner> start_plait(const Setup& setup) {
  return std::make_unique<PlaitRunner>(setup);
}

std::unique_ptr<Runner> start_replay(const Setup& setup) {
  return std::make_unique<ReplayRunner>(setup);
}

}  // namespace bench
