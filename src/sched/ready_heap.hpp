#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <queue>
#include <vector>

#include "base/spin_lock.hpp"
#include "graph/task_node.hpp"

namespace plait::detail {

/// Ready tasks, by priority and then in submission order. Any thread may push and pop.
class ReadyHeap {
 public:
  /// The priority of the first task, coarsely, so that it seldom changes and is cheap to poll.
  enum class Top : std::uint8_t { none, low, normal, urgent };

  [[nodiscard]] Top top() const { return top_.load(std::memory_order_relaxed); }

  void push(TaskNode& task) {
    const Entry entry{task.priority, task.ref(), &task};
    const std::lock_guard guard(lock_);
    heap_.push(entry);
    publish();
  }

  /// Returns the first task, if it is at least this important.
  TaskNode* pop(Top least = Top::low) { return top() < least ? nullptr : take(least); }

  /// Whether this heap's first task comes before the other's. Both must have one, and stay as they
  /// are meanwhile.
  [[nodiscard]] bool goes_before(const ReadyHeap& other) const {
    return other.heap_.top() < heap_.top();
  }

 private:
  struct Entry {
    std::int32_t priority;
    TaskRef order;
    TaskNode* task;
    bool operator<(const Entry& other) const {
      return priority != other.priority ? priority < other.priority : order > other.order;
    }
  };

  [[gnu::noinline]] TaskNode* take(Top least) {
    const std::lock_guard guard(lock_);
    if (top() < least) return nullptr;
    TaskNode* task = heap_.top().task;
    heap_.pop();
    publish();
    return task;
  }

  void publish() {
    Top now = Top::none;
    if (!heap_.empty()) {
      const std::int32_t priority = heap_.top().priority;
      now = priority > 0 ? Top::urgent : priority == 0 ? Top::normal : Top::low;
    }
    if (now != top()) top_.store(now, std::memory_order_relaxed);
  }

  alignas(apart) std::atomic<Top> top_{Top::none};
  alignas(apart) SpinLock lock_;
  std::priority_queue<Entry> heap_;
};

}  // namespace plait::detail
