// When a thread that waits for only some of the tasks yields its CPU.
//
// A yield lets the worker on that CPU run, and saves the 10 µs of sleeping and waking. But if that
// worker starts a long task, the waiter is held up for a time slice, however soon its wait is over.
// So after such a delay some waits sleep instead, as many as cost a fraction of the delay.
#pragma once

#include <algorithm>
#include <atomic>

#include "base/give_way.hpp"

namespace plait::detail {

class WaiterYields {
 public:
  /// Something has ended that a thread may be waiting for.
  void note_news(Clock::time_point now) { news_.store(now, std::memory_order_relaxed); }

  void note_spin(Clock::time_point start, Clock::time_point end) {
    const auto news = news_.load(std::memory_order_relaxed);
    if (news > start && end - news > YieldMeter::long_yield)
      sleeps_.store(std::min((end - news) / delay_for_a_sleep, most_sleeps),
                    std::memory_order_relaxed);
  }

  /// Counts a wait.
  bool wait_may_yield() {
    const auto left = sleeps_.load(std::memory_order_relaxed);
    if (left != 0) sleeps_.store(left - 1, std::memory_order_relaxed);
    return left == 0;
  }

 private:
  static constexpr Duration delay_for_a_sleep = std::chrono::microseconds(50);
  static constexpr Duration::rep most_sleeps = 100;

  alignas(apart) std::atomic<Clock::time_point> news_{};
  alignas(apart) std::atomic<Duration::rep> sleeps_{0};
};

}  // namespace plait::detail
