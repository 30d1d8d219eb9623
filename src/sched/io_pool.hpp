#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <vector>

#include "base/thread.hpp"
#include "sched/ready_heap.hpp"

namespace plait::detail {

/// Threads for tasks that mostly wait. One is added whenever all are busy, up to a limit.
class IoPool {
 public:
  static constexpr std::size_t most_threads = 16;

  explicit IoPool(std::function<void(TaskNode&)> run) : run_(std::move(run)) {}

  /// Throws if there is no thread and none can be made.
  void push(TaskNode& task);
  void stop();

 private:
  void work();

  std::function<void(TaskNode&)> run_;
  std::mutex mutex_;
  std::condition_variable wake_;
  ReadyHeap ready_;
  std::size_t unfinished_ = 0;
  bool stopping_ = false;
  std::vector<Thread> threads_;
};

}  // namespace plait::detail
