#pragma once

#include <algorithm>
#include <chrono>

#include "trace/tracer.hpp"

namespace plait::detail::trace {

/// One moment on the steady clock and on the cycle counter.
struct Moment {
  Clock::time_point steady;
  Ticks cycles = 0;
  Duration system{};

  /// The thread may be interrupted between the readings, so the quickest of several tries counts.
  static Moment now() {
    Moment best;
    Duration least = Duration::max();
    for (int i = 0; i < 5; ++i) {
      const auto before = Clock::now();
      const Ticks cycles = ticks();
      const Duration system = std::chrono::system_clock::now().time_since_epoch();
      const Duration taken = Clock::now() - before;
      if (taken < least) best = {before + taken / 2, cycles, system};
      least = std::min(least, taken);
    }
    return best;
  }
};

/// Turns the times in records, which count from the runtime's start, into the file's nanoseconds.
class TimeBase {
 public:
  /// `offset` is the file's time at `first`.
  TimeBase(const Moment& first, const Moment& last, Duration offset)
      : offset_(offset.count()),
        per_tick_(static_cast<double>((last.steady - first.steady).count()) /
                  static_cast<double>(std::max<Ticks>(1, last.cycles - first.cycles))) {}

  [[nodiscard]] std::int64_t of_ticks(Ticks count) const {
    const auto since_start = static_cast<double>(static_cast<std::int64_t>(count));
    return offset_ + static_cast<std::int64_t>(std::max(0.0, since_start * per_tick_));
  }
  [[nodiscard]] std::int64_t of_nanoseconds(std::uint64_t count) const {
    return offset_ + static_cast<std::int64_t>(count);
  }

 private:
  std::int64_t offset_;
  double per_tick_;
};

}  // namespace plait::detail::trace
