#pragma once

#include <atomic>
#include <cstdint>

#include "base/signal.hpp"
#include "sched/worker.hpp"

namespace plait::detail {

struct Lane;

/// Carries out the tasks that are `external`, such as messages, and ends them with
/// `Executor::finish`. Workers lend it their time, so that a message and the task that it was
/// waiting for need no hand-over between threads.
class Poller {
 public:
  virtual ~Poller() = default;

  /// Takes over a ready task whose data is on the host. `push` follows on the same lane.
  virtual void start(TaskNode& task) = 0;
  virtual void push(Lane& lane) = 0;

  /// For a worker with nothing to do. Returns a task for it, or null.
  virtual TaskNode* serve(Worker& worker) = 0;

  /// Like `signal.sleep`, for a thread of the program that is waiting for tasks.
  virtual void sleep(Signal& signal, std::uint32_t epoch, Duration limit) = 0;

  /// Whether `serve` has anything to look for.
  [[nodiscard]] bool is_expecting() const { return expecting_.load(std::memory_order_relaxed); }

 protected:
  alignas(apart) std::atomic<bool> expecting_{false};
};

}  // namespace plait::detail
