#pragma once

#include <taskflow/taskflow.hpp>

#include <cstddef>
#include <utility>
#include <vector>

namespace bench {

/// Taskflow infers no dependencies, so this keeps each cell's last writer and the readers since.
class TaskflowOrder {
 public:
  explicit TaskflowOrder(std::size_t cells) : users_(cells) {}

  template <class Inputs, class Body>
  void submit(tf::Executor& executor, std::size_t target, const Inputs& inputs, Body&& body) {
    Users& users = users_[target];
    // The target's readers already follow its writer, and their list is about to be emptied.
    std::vector<tf::AsyncTask>& after = users.readers;
    if (after.empty() && !users.writer.empty()) after.push_back(std::move(users.writer));
    for (const auto input : inputs)
      if (!users_[input].writer.empty()) after.push_back(users_[input].writer);

    users.writer =
        executor.silent_dependent_async(std::forward<Body>(body), after.begin(), after.end());
    after.clear();
    for (const auto input : inputs) users_[input].readers.push_back(users.writer);
  }

  [[nodiscard]] const tf::AsyncTask& writer(std::size_t cell) const { return users_[cell].writer; }

 private:
  struct Users {
    tf::AsyncTask writer;
    std::vector<tf::AsyncTask> readers;
  };

  std::vector<Users> users_;
};

}  // namespace bench
