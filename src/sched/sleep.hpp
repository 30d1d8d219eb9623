// When workers sleep, and who wakes them.
//
// Whoever queues work calls `notify`: it fences, and wakes a sleeper unless a worker is searching.
// A worker that stops searching, to work or to sleep, first leaves the count of searchers, then
// fences, then looks at the queues, and calls `notify` if it sees work. So either the one who
// queued sees no searcher, or the last searcher sees the work. Before its fence, that searcher also
// asks the submitting side to notify; unasked, the submitting side knows that a worker will look.
//
// In solo mode one worker takes all work and `notify` does nothing. One sleeper, the watchdog,
// wakes by the clock instead, and ends the mode if the solo worker has stopped finishing tasks.
// Whoever ends the mode then looks at the queues as above. The submitting side skips even the
// fence in this mode; it reads the mode under its lock, and the mode ends under that lock.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <utility>
#include <vector>

#include "base/submit_lock.hpp"
#include "sched/worker.hpp"

namespace plait::detail {

class Sleep {
 public:
  Sleep(SubmitLock& submit_lock, std::function<bool()> has_work)
      : submit_lock_(submit_lock), has_work_(std::move(has_work)) {}

  void notify() {
    if (has_only_sleepers()) wake_searcher();
  }

  /// The same, for the submitting side. It reads the busy counters only if it has been asked to.
  void notify_if_asked() {
    store_load_fence();
    if (!asked_.load(std::memory_order_relaxed)) return;
    asked_.store(false, std::memory_order_relaxed);
    // The last searcher may have left with this very task, and then a sleeper would find nothing.
    if (has_only_sleepers()) hand_over();
  }

  /// Invites all other workers to a team. One that has joined the sleepers looks at this again.
  void invite(Worker& self);
  /// Whether there has been an invitation since the worker last asked.
  bool take_invitation(Worker& self) const {
    const std::uint64_t count = invitations_.load(std::memory_order_acquire);
    return std::exchange(self.invitations_seen, count) != count;
  }
  /// Wakes two sleepers, whoever is searching. Each that finds a lane does the same.
  void recruit();

  /// Wakes the sleepers that are summoned, whoever is searching.
  void wake_summoned();
  [[nodiscard]] unsigned sleeping() const { return sleeping_.load(); }

  /// Returns about how many workers are idle now.
  unsigned begin_search() { return searching_.fetch_add(1) + 1 + sleeping_.load(); }
  void end_search();

  /// For a searcher that found nothing. It returns as a searcher again.
  void sleep(Worker& self);

  [[nodiscard]] Worker* solo() const { return solo_.load(std::memory_order_relaxed); }
  bool begin_solo(Worker& self);
  void end_solo(const Worker& worker);

  [[nodiscard]] bool is_stopping() const { return stopping_.load(std::memory_order_relaxed); }
  void stop();

 private:
  /// Whether new work would be found only by a worker that has to be woken. It fences first.
  [[nodiscard]] bool has_only_sleepers() const {
    store_load_fence();
    return sleeping_.load(std::memory_order_relaxed) != 0 && solo() == nullptr &&
           searching_.load(std::memory_order_relaxed) == 0;
  }
  void hand_over();
  void wake_searcher();
  void wake_last(std::unique_lock<std::mutex> lock);
  void keep_watch(Worker& self, std::uint32_t epoch);

  SubmitLock& submit_lock_;
  std::function<bool()> has_work_;

  alignas(apart) std::atomic<Worker*> solo_{nullptr};
  std::atomic<unsigned> sleeping_{0};
  std::atomic<bool> stopping_{false};

  alignas(apart) std::atomic<bool> asked_{true};
  alignas(apart) std::atomic<unsigned> searching_{0};

  alignas(apart) std::atomic<std::uint64_t> invitations_{0};

  alignas(apart) std::mutex mutex_;
  std::vector<Worker*> sleepers_;  ///< The last one has the warmest cache.
  Worker* watchdog_ = nullptr;     ///< One of the sleepers.
};

}  // namespace plait::detail
