#pragma once

#include <exception>
#include <mutex>
#include <vector>

#include "sched/driver.hpp"

namespace plait::detail {

/// One of a driver's threads, as it takes a task from ready to enqueued.
class Launcher {
 public:
  explicit Launcher(Driver& driver)
      : driver_(driver), executor_(driver.executor_), site_(driver.site_) {}

  void issue(TaskNode& task);

  Lane lane;
  Clock::time_point last_seen;  ///< The time, as of a few launches ago.

 private:
  using Lock = std::unique_lock<SpinLock>;

  [[nodiscard]] bool is_brief(const TaskNode& task) const;
  Queue take_queue(const TaskNode& task, Lock& lock);
  void list_uses(const TaskNode& task, Queue queue, Lock& lock);
  bool reserve(TaskNode& task, Queue queue, Lock& lock);
  void rank_victims(Lock& lock);
  void enqueue_kernel(TaskNode& task, Queue queue);
  void launch(TaskNode& task, Queue queue, Lock& lock);

  Driver& driver_;
  Executor& executor_;
  Site& site_;
  std::vector<Use> uses_;       ///< Of the task in hand, with private copies resolved.
  std::vector<Use> host_uses_;  ///< Those that stay on the host, which `uses_` lacks.
  std::vector<void*> views_;
  unsigned launches_ = 0;
};

}  // namespace plait::detail
