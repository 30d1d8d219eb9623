// Says who waits for what when no task ends for a while.
//
// Its thread sleeps without a limit while there is nothing to watch. Before that it rearms the
// throttle, under the submit lock, so the next submission comes by `wake` at no cost to the others.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "base/signal.hpp"
#include "base/thread.hpp"
#include "runtime/stall_report.hpp"

namespace plait::detail {

class Core;

class Watchdog {
 public:
  struct Terms {
    Duration patience{};  ///< Zero turns it off.
    Duration delay{};     ///< Before the first look.
    /// Otherwise it speaks only if the program is blocked and nothing at all is running.
    bool is_strict = true;
    /// Gets a report once in each period of a stall, and how many periods that has lasted.
    std::function<void(const std::string& report, unsigned periods)> bark = {};
  };

  /// With the terms of the runtime's settings.
  explicit Watchdog(Core& core);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog() { stop(); }

  /// These two come before the first task. `name_gates` is called without any lock of the core.
  void restart(Terms terms);
  void set_gate_names(GateNames (*name_gates)()) { name_gates_ = name_gates; }
  void stop();

  [[nodiscard]] bool is_strict() const { return terms_.is_strict && terms_.patience != Duration(); }

  void wake() {
    if (is_parked_.load()) alarm_.notify();
  }

 private:
  friend class BlockedCall;

  void start();
  void watch();
  bool nap(Duration time);
  bool has_nothing_to_watch();
  void look(unsigned periods);

  Core& core_;
  Terms terms_;
  std::atomic<GateNames (*)()> name_gates_{nullptr};
  Signal alarm_;
  std::atomic<bool> is_parked_{false};
  std::atomic<bool> is_stopping_{false};
  std::mutex mutex_;  ///< A leaf, for the next two.
  std::vector<const char*> blocked_calls_;
  Thread thread_;
};

/// Announces a thread of the program that is about to sleep in a call, to the watchdog and to
/// PLAIT_SEED. Throws in a forked child.
class BlockedCall {
 public:
  /// Other threads call `is_over` too. If it is empty, tasks run for as long as this lives.
  BlockedCall(Core& core, const char* call, const std::function<bool()>& is_over);
  BlockedCall(const BlockedCall&) = delete;
  BlockedCall& operator=(const BlockedCall&) = delete;
  ~BlockedCall();

  /// Like `Executor::sleep`.
  void sleep(std::uint32_t epoch, Duration limit);
  /// For a thread that polls instead, now and then.
  void note_time();

 private:
  Core& core_;
  const char* call_;
  const std::function<bool()>& is_over_;
  Clock::time_point since_ = Clock::now();
  bool is_watched_ = false;
};

}  // namespace plait::detail
