#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <exception>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "base/signal.hpp"
#include "sched/executor.hpp"

namespace plait::detail {

/// The thread that feeds one device.
///
/// It enqueues a task's copies and its kernel, and at once releases the successors: coherence
/// orders them on the device. So it runs ahead of the device, by a bounded number of tasks.
class Driver {
 public:
  Driver(Executor& executor, Site& site, const Backend& backend, std::string name);

  void stop();

  /// Takes a ready task.
  void push(TaskNode& task);
  /// Dispatches a task again once this device has reached the mark.
  void park(TaskNode& task, Mark until);

  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] std::ptrdiff_t load() const { return load_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool is_lost() const { return lost_.load(std::memory_order_acquire); }

  /// Why the device does not take a task with this much data.
  [[nodiscard]] std::exception_ptr refusal(std::size_t bytes) const;

 private:
  struct Waiter {
    TaskNode* task;
    bool launched;  ///< It is done at its ticket; otherwise it is parked.
  };
  struct Parked {
    TaskNode* task;
    Mark until;
  };

  void drive();
  void issue(TaskNode& task);
  [[nodiscard]] Queue choose_queue(const TaskNode& task) const;
  bool prepare(TaskNode& task, Queue queue, std::unique_lock<std::mutex>& lock);
  void launch(TaskNode& task, Queue queue, std::unique_lock<std::mutex>& lock);
  void turn_away(TaskNode& task);
  [[nodiscard]] bool supersedes(Queue queue) const;
  bool collect(bool record_all);
  void abandon();

  Executor& executor_;
  Site& site_;
  const Backend& backend_;
  std::string name_;
  std::size_t capacity_;

  ReadyHeap ready_;
  Signal signal_;
  SpinLock parked_lock_;
  std::vector<Parked> parked_;
  std::atomic<std::ptrdiff_t> load_{0};  ///< Tasks pushed and not yet done.
  std::atomic<bool> stopping_{false};
  std::atomic<bool> lost_{false};
  std::exception_ptr loss_;  ///< Set before `lost_`.

  // The thread's own.
  Lane lane_;
  std::array<std::multimap<std::uint64_t, Waiter>, queue_count> waiters_;  ///< By ticket.
  std::size_t waiting_ = 0;
  std::size_t in_flight_ = 0;
  std::vector<Use> uses_;  ///< Of the task in hand, with private copies resolved.
  std::array<std::vector<Use>, queue_count> last_uses_;
  std::vector<void*> views_;
  std::vector<Waiter> due_;

  std::thread thread_;
};

}  // namespace plait::detail
