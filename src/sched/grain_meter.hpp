#pragma once

#include <algorithm>
#include <cstdint>

#include "base/hardware.hpp"

namespace plait::detail {

/// Tells one worker whether its tasks are so short that it runs them faster alone than all
/// workers would together: handing a task to another core costs several cache misses.
class GrainMeter {
 public:
  /// Counts a task. Returns true for one in sixteen, which is then due for a look at the clock.
  bool tick() { return ++ticks_ % period == 0; }

  /// Takes the time of one kernel. Returns true if working alone is worth a try.
  bool suggests_solo(Duration kernel) {
    score_ = kernel < short_kernel ? score_ + 1 : std::max(0, score_ - 4);
    return score_ >= evidence_;
  }

  void begin_solo() {
    solo_since_ = ticks_;
    debt_ = {};
    restart();
  }

  /// Starts a stretch of work, after time spent idle.
  void restart() {
    stretch_start_ = Clock::now();
    stretch_ticks_ = ticks_;
  }

  /// For work besides tasks that other workers could not have shared either.
  void excuse(Duration time) { debt_ -= time; }

  /// Ends a stretch of work. Samples can miss rare long tasks; this sees all of the time.
  /// Returns true if the tasks have cost too much to go on alone.
  bool overspent() {
    const auto now = Clock::now();
    const auto tasks = static_cast<Duration::rep>(ticks_ - stretch_ticks_);
    debt_ = std::max(-credit, debt_ + (now - stretch_start_) - tasks * break_even);
    stretch_start_ = now;
    stretch_ticks_ = ticks_;
    return debt_ > tolerance;
  }

  /// A try that failed early makes the next one wait for more evidence.
  void end_solo(bool ran_dry) {
    score_ = 0;
    if (ticks_ - solo_since_ > long_run)
      evidence_ = least_evidence;
    else if (!ran_dry)
      evidence_ = std::min(2 * evidence_, most_evidence);
  }

 private:
  static constexpr std::uint64_t period = 16;
  static constexpr Duration short_kernel{300};
  static constexpr Duration break_even{200};
  static constexpr Duration tolerance{40'000};
  /// Earned by short tasks, so that one interrupt or page fault does not end a long run of them.
  static constexpr Duration credit{150'000};
  static constexpr std::uint64_t long_run = 8192;
  static constexpr int least_evidence = 4;
  static constexpr int most_evidence = 2048;

  std::uint64_t ticks_ = 0;
  int score_ = 0;
  int evidence_ = least_evidence;
  std::uint64_t solo_since_ = 0;
  Clock::time_point stretch_start_;
  std::uint64_t stretch_ticks_ = 0;
  Duration debt_{};
};

}  // namespace plait::detail
