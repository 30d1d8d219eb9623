#pragma once

#include "base/spin_lock.hpp"
#include "graph/task_node.hpp"

namespace plait::detail {

/// Keeps commuting tasks from running on the same data at once. A task takes all of its data or
/// none, so tasks cannot deadlock.
class Exclusion {
 public:
  /// Returns false if the task has to wait; a later `release` then hands it out.
  bool acquire(TaskNode& task);

  /// Adds the waiting tasks that have their data now to `granted`.
  void release(const TaskNode& task, TaskList& granted);

 private:
  alignas(apart) SpinLock lock_;
};

}  // namespace plait::detail
