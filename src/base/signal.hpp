#pragma once

#include <atomic>
#include <cstdint>

#include "base/hardware.hpp"

namespace plait::detail {

/// Lets threads sleep until a condition may have changed.
///
/// A waiter reads `epoch()`, tests its condition, then waits with that epoch. A notifier changes
/// the condition, then calls `notify()`. Either the test sees the change or the epoch has moved.
class Signal {
 public:
  static constexpr Duration forever = Duration::max();

  [[nodiscard]] std::uint32_t epoch() const { return epoch_.load(); }
  void notify();

  /// Polls for at most `limit`, giving way to other threads. Returns whether the epoch moved.
  [[nodiscard]] bool spin(std::uint32_t seen, Duration limit) const;

  /// Sleeps until the epoch moves or `limit` has passed. It can return early.
  void sleep(std::uint32_t seen, Duration limit = forever);

 private:
  std::atomic<std::uint32_t> epoch_{0};
  std::atomic<std::uint32_t> sleepers_{0};
};

}  // namespace plait::detail
