#include <taskflow/taskflow.hpp>

#include <vector>

#include "runner.hpp"

namespace bench {
namespace {

/// Taskflow infers no dependencies, so this keeps each cell's last writer and the readers since.
class TaskflowRunner final : public Runner {
 public:
  explicit TaskflowRunner(const Setup& setup)
      : setup_(setup), executor_(setup.workers), users_(setup.cells.size()) {}

  void run(std::span<const Step> steps) override {
    for (const Step& step : steps) submit(step);
    executor_.wait_for_all();
  }

 private:
  struct Users {
    tf::AsyncTask writer;
    std::vector<tf::AsyncTask> readers;
  };

  void submit(const Step& step) {
    const auto inputs = std::span(step.inputs).first(step.input_count);
    Users& target = users_[step.target];
    // The target's readers already follow its writer, and their list is about to be emptied.
    std::vector<tf::AsyncTask>& after = target.readers;
    if (after.empty() && !target.writer.empty()) after.push_back(std::move(target.writer));
    for (const auto input : inputs)
      if (!users_[input].writer.empty()) after.push_back(users_[input].writer);

    // Two pointers fit into a std::function without an allocation.
    target.writer = executor_.silent_dependent_async(
        [this, &step] { execute(step, setup_.cells.data(), setup_.rounds); }, after.begin(),
        after.end());
    after.clear();
    for (const auto input : inputs) users_[input].readers.push_back(target.writer);
  }

  Setup setup_;
  tf::Executor executor_;
  std::vector<Users> users_;
};

}  // namespace

std::unique_ptr<Runner> start_taskflow(const Setup& setup) {
  return std::make_unique<TaskflowRunner>(setup);
}

}  // namespace bench
