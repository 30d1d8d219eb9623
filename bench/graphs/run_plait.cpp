#include <vector>

#include <plait/plait.hpp>

#include "runner.hpp"

namespace bench {
namespace {

class PlaitRunner : public Runner {
 public:
  explicit PlaitRunner(const Setup& setup)
      : rt_({.cpu_workers = setup.workers}), rounds_(setup.rounds) {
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

}  // namespace

std::unique_ptr<Runner> start_plait(const Setup& setup) {
  return std::make_unique<PlaitRunner>(setup);
}

std::unique_ptr<Runner> start_replay(const Setup& setup) {
  return std::make_unique<ReplayRunner>(setup);
}

}  // namespace bench
