#include <vector>

#include <plait/plait.hpp>

#include "runner.hpp"

namespace bench {
namespace {

class PlaitRunner final : public Runner {
 public:
  explicit PlaitRunner(const Setup& setup)
      : rt_({.cpu_workers = setup.workers}), rounds_(setup.rounds) {
    for (Cell& cell : setup.cells) cells_.push_back(rt_.data(cell));
  }

  void run(std::span<const Step> steps) override {
    for (const Step& step : steps)
      step.with_inputs([&](auto... input) {
        rt_.submit(Work{step.id, rounds_}, cells_[step.target].update(), cells_[input].read()...);
      });
    rt_.wait();
  }

 private:
  plait::Runtime rt_;
  std::vector<plait::Data<Cell>> cells_;
  std::uint32_t rounds_;
};

}  // namespace

std::unique_ptr<Runner> start_plait(const Setup& setup) {
  return std::make_unique<PlaitRunner>(setup);
}

}  // namespace bench
