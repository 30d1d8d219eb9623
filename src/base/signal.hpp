#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "base/give_way.hpp"
#include "base/hardware.hpp"

namespace plait::detail {

/// Polls for at most `limit`, or briefly if it does not yield. Returns whether the condition came
/// true.
template <class Condition>
bool spin_until(const Condition& condition, Duration limit, bool may_yield = true) {
  const auto start = Clock::now();
  do {
    for (int i = 0; i < 16; ++i) {
      if (condition()) return true;
      relax();
    }
    if (!may_yield || !give_way()) limit = std::min(limit, brief_spin);
  } while (Clock::now() - start < limit);
  return false;
}

/// Lets threads sleep until a condition may have changed.
///
/// A waiter reads `epoch()`, tests its condition, then waits with that epoch. A notifier changes
/// the condition, then calls `notify()`. Either the test sees the change or the epoch has moved.
class Signal {
 public:
  static constexpr Duration forever = Duration::max();

  [[nodiscard]] std::uint32_t epoch() const { return epoch_.load(); }
  void notify();

  /// Polls for at most `limit`. Returns whether the epoch moved.
  [[nodiscard]] bool spin(std::uint32_t seen, Duration limit) const {
    return spin_until([&] { return epoch() != seen; }, limit);
  }

  /// Sleeps until the epoch moves or `limit` has passed. It can return early.
  void sleep(std::uint32_t seen, Duration limit = forever);

 private:
  std::atomic<std::uint32_t> epoch_{0};
  std::atomic<std::uint32_t> sleepers_{0};
};

}  // namespace plait::detail
