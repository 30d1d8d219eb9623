// Yielding the CPU, for threads that spin.
//
// A yield is the quickest way to let another thread of this process go on. But a busy process keeps
// the CPU for its whole time slice of milliseconds, whereas a thread that wakes from sleep takes it
// back at once. So once yields have gone to other processes, there are none for a while.
#pragma once

#include "base/hardware.hpp"

namespace plait::detail {

/// A thread spins for this long even if it then has to sleep. Most hand-overs take less.
inline constexpr Duration brief_spin = std::chrono::microseconds(6);

/// Returns false instead of yielding, if the caller had better sleep.
bool give_way();

/// Tells from one thread's long yields whether they went to another process.
class YieldMeter {
 public:
  static constexpr Duration long_yield = std::chrono::microseconds(500);

  /// Takes the time of a long yield, and the CPU time that the process has used by its end. If it
  /// has used less since the last one, none of its threads can have had the CPU.
  bool went_elsewhere(Duration yield, Duration used) {
    const Duration since = used - used_;
    used_ = used;
    return since < yield / 2;
  }

 private:
  Duration used_{};
};

}  // namespace plait::detail
