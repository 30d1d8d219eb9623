#pragma once

#include <sched.h>

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "base/signal.hpp"

namespace plait::detail {

/// Keeps workers off the CPU of a thread that is submitting at full speed.
///
/// With a worker on every CPU, the kernel would let the two take turns of milliseconds, and a task
/// that is caught half-run holds up its whole graph for that long. So the worker steps aside
/// between tasks until the submitter waits or slows down. The kernel likes to wake a thread on its
/// waker's CPU, and never moves one that sleeps, so workers beyond that CPU's share move
/// themselves.
class SubmitterCpu {
 public:
  explicit SubmitterCpu(std::size_t workers) : workers_(workers) {}
  /// For a submitter that has filled a chunk of tasks.
  void note_chunk();
  /// For a submitter that goes on after a wait for room.
  void resume();
  /// For a thread that is about to block.
  void vacate();

  [[nodiscard]] bool is_here() const {
    const int cpu = cpu_.load(std::memory_order_relaxed);
    return cpu != none && cpu == sched_getcpu();
  }
  void stand_aside();

  /// Whether a thread of the program last waited on this CPU. An idle worker gives way to it at
  /// once, since it is about to see its tasks done and to submit more.
  [[nodiscard]] bool waited_here() const {
    return waiter_.load(std::memory_order_relaxed) == sched_getcpu();
  }
  void note_waiting() {
    if (!waited_here()) waiter_.store(sched_getcpu(), std::memory_order_relaxed);
  }

 private:
  static constexpr int none = -2;

  bool claim();
  void move_if_crowded(std::size_t aside) const;

  alignas(apart) std::atomic<int> cpu_{none};
  std::atomic<int> waiter_{none};
  alignas(apart) std::atomic<Clock::time_point> last_chunk_{};
  std::atomic<std::size_t> aside_{0};
  std::size_t workers_;
  Signal vacated_;
};

}  // namespace plait::detail
