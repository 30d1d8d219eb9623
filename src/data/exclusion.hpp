#pragma once

#include <atomic>
#include <memory>

#include "base/spin_lock.hpp"
#include "data/turns.hpp"
#include "graph/task_node.hpp"

namespace plait::detail {

/// Keeps tasks that the graph does not order from running on the same data at once: commuters, and
/// all on a node with Turns. A task takes all of its data or none, so tasks cannot deadlock.
class Exclusion {
 public:
  /// Returns false if the task has to wait; a later `release` then hands it out.
  bool acquire(TaskNode& task);

  /// Adds the waiting tasks that have their data now to `granted`.
  void release(const TaskNode& task, TaskList& granted);

  /// Gives a task its data whoever has it. For one that takes over from the holder.
  void intrude(TaskNode& task);

  /// Whether an access would get the node at once.
  bool is_free(Use use);

  /// Submitting side only.
  void install(Node& node, std::unique_ptr<Turns> turns, bool has_tasks);

  /// Whether a ready task may be older than the Turns of one of its nodes.
  [[nodiscard]] bool is_early(const TaskNode& task) const {
    const std::uint64_t bound = early_below_.load();
    return bound != 0 && task.ref().bits() < bound;
  }
  /// Gives such a task the flags that it lacks.
  void adopt(TaskNode& task);

 private:
  alignas(apart) std::atomic<std::uint64_t> early_below_{0};
  alignas(apart) SpinLock lock_;
};

}  // namespace plait::detail
