#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "base/signal.hpp"
#include "sched/waiter_yields.hpp"
#include "sched/worker.hpp"

namespace plait::detail {

/// Counts tasks in and out without a counter that they all share, and wakes the program's
/// threads when something that they wait for has happened.
///
/// A thread that waits for all tasks raises `draining_`, then compares the sums. A thread that
/// has run out of work counts, fences, reads `draining_`, then compares. Of the last ones to do
/// either, at least one sees every count.
class Progress {
 public:
  explicit Progress(std::span<const Worker> workers) : workers_(workers) {}

  Signal signal;

  /// Submitting side, before the task can run.
  void count_submitted() { bump(submitted_); }
  [[nodiscard]] std::uint64_t submitted() const { return submitted_.load(); }
  /// For threads that are not workers.
  void count_finished(std::uint64_t tasks) { finished_elsewhere_.fetch_add(tasks); }

  [[nodiscard]] std::uint64_t finished() const {
    std::uint64_t sum = finished_elsewhere_.load();
    for (const Worker& worker : workers_) sum += worker.finished.load();
    return sum;
  }

  /// Reading the finished tasks first makes a match exact: they were all submitted by then.
  [[nodiscard]] bool all_finished() const { return unfinished() == 0; }

  [[nodiscard]] std::uint64_t unfinished() const {
    const std::uint64_t count = finished();
    return submitted_.load() - count;
  }

  /// For a thread that has ended tasks and has no more.
  void report() {
    store_load_fence();
    if (draining_.load(std::memory_order_relaxed) != 0 && all_finished()) signal.notify();
  }

  /// For a thread that has ended something that a `wait_for_one` may be about.
  void report_one() {
    if (picking_.load(std::memory_order_relaxed) != 0) yields_.note_news(Clock::now());
    signal.notify();
  }

  /// Like `spin_until`, within a `wait_for_one`.
  template <class Condition>
  bool spin_for_one(const Condition& condition, Duration limit) {
    if (!yields_.wait_may_yield()) return spin_until(condition, limit, false);
    const auto start = Clock::now();
    const bool is_met = spin_until(condition, limit);
    yields_.note_spin(start, Clock::now());
    return is_met;
  }

  /// For a thread that has returned a chunk of tasks.
  void report_chunks_out(std::size_t chunks) {
    if (throttled_.load() != 0 && chunks <= resume_at_.load(std::memory_order_relaxed))
      signal.notify();
  }
  void resume_submitters_at(std::size_t chunks) { resume_at_.store(chunks); }

  /// Whether any thread of the program is blocked.
  [[nodiscard]] bool is_awaited() const {
    constexpr auto relaxed = std::memory_order_relaxed;
    return draining_.load(relaxed) + picking_.load(relaxed) + throttled_.load(relaxed) > 0;
  }

  /// Announces a waiting thread while it lives.
  class Waiting {
   public:
    explicit Waiting(std::atomic<unsigned>& count) : count_(count), place_(count_++) {}
    Waiting(const Waiting&) = delete;
    Waiting& operator=(const Waiting&) = delete;
    ~Waiting() { --count_; }
    /// How many were waiting already.
    [[nodiscard]] unsigned place() const { return place_; }

   private:
    std::atomic<unsigned>& count_;
    unsigned place_;
  };
  Waiting wait_for_all() { return Waiting(draining_); }
  Waiting wait_for_one() { return Waiting(picking_); }
  Waiting wait_for_room() { return Waiting(throttled_); }

 private:
  alignas(apart) std::span<const Worker> workers_;
  std::atomic<unsigned> draining_{0};
  std::atomic<unsigned> picking_{0};
  std::atomic<unsigned> throttled_{0};
  std::atomic<std::size_t> resume_at_{0};
  alignas(apart) std::atomic<std::uint64_t> submitted_{0};
  alignas(apart) std::atomic<std::uint64_t> finished_elsewhere_{0};
  WaiterYields yields_;
};

}  // namespace plait::detail
