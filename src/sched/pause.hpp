#pragma once

#include <atomic>
#include <mutex>

#include "graph/task_node.hpp"
#include "sched/ready_heap.hpp"

namespace plait::detail {

/// Keeps the program's ready tasks from starting. The runtime's own go on, so that the program can
/// still get at its data.
class Pause {
 public:
  [[nodiscard]] bool is_on() const { return depth_.load(std::memory_order_relaxed) != 0; }

  /// Returns true if the task now belongs to the pause.
  bool keeps(TaskNode& task) { return is_on() && keep(task); }

  void begin() {
    const std::lock_guard lock(mutex_);
    ++depth_;
  }

  /// Returns false if there was no pause. The last end lists the tasks, the most urgent first.
  bool end(TaskList& kept) {
    const std::lock_guard lock(mutex_);
    if (depth_ == 0) return false;
    if (--depth_ != 0) return true;
    TaskList reversed;
    while (TaskNode* task = kept_.pop()) reversed.push(*task);
    while (TaskNode* task = reversed.pop()) kept.push(*task);
    return true;
  }

 private:
  [[gnu::noinline]] bool keep(TaskNode& task) {
    if (task.number == 0 || task.has(light | internal | held | external)) return false;
    const std::lock_guard lock(mutex_);
    if (is_on()) kept_.push(task);
    return is_on();
  }

  alignas(apart) std::atomic<unsigned> depth_{0};
  std::mutex mutex_;
  ReadyHeap kept_;
};

}  // namespace plait::detail
