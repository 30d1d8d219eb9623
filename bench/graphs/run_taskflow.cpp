#include <taskflow/taskflow.hpp>

#include "runner.hpp"
#include "taskflow_order.hpp"

namespace bench {
namespace {

class TaskflowRunner final : public Runner {
 public:
  explicit TaskflowRunner(const Setup& setup)
      : setup_(setup), executor_(setup.workers), order_(setup.cells.size()) {}

  void run(std::span<const Step> steps) override {
    for (const Step& step : steps) submit(step);
    executor_.wait_for_all();
  }

 private:
  void submit(const Step& step) {
    // Two pointers fit into a std::function without an allocation.
    order_.submit(executor_, step.target, std::span(step.inputs).first(step.input_count),
                  [this, &step] { execute(step, setup_.cells.data(), setup_.rounds); });
  }

  Setup setup_;
  tf::Executor executor_;
  TaskflowOrder order_;
};

}  // namespace

std::unique_ptr<Runner> start_taskflow(const Setup& setup) {
  return std::make_unique<TaskflowRunner>(setup);
}

}  // namespace bench
