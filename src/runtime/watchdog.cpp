#include "runtime/watchdog.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "runtime/core.hpp"

namespace plait::detail {
namespace {

constexpr Duration default_patience = std::chrono::seconds(20);
// Without a setting, only a wait that has lasted this long gets the thread started.
constexpr Duration unwatched_wait = std::chrono::seconds(10);
// A period is counted in naps, so that a process which was stopped has not used it up.
constexpr unsigned naps_in_period = 4;

Watchdog::Terms terms_of(const Core& core) {
  const Config& config = core.config;
  const bool aborts = config.watchdog_aborts.value_or(false);
  return {
      .patience = config.watchdog.value_or(default_patience),
      .is_strict = config.watchdog.has_value(),
      .bark = [aborts, tracer = core.tracer.get()](const std::string& report, unsigned periods) {
        if (std::has_single_bit(periods))
          std::fprintf(stderr, "plait: watchdog: %s\n", report.c_str());
        if (!aborts) return;
        if (tracer != nullptr) tracer->close();
        std::abort();
      }};
}

}  // namespace

Watchdog::Watchdog(Core& core) : core_(core) {
  // So that a wait needs no memory.
  blocked_calls_.reserve(16);
  restart(terms_of(core));
}

void Watchdog::restart(Terms terms) {
  stop();
  terms_ = std::move(terms);
  is_stopping_ = false;
  if (is_strict()) start();
}

void Watchdog::start() {
  const std::lock_guard lock(mutex_);
  if (!thread_ && !is_stopping_ && terms_.patience != Duration())
    thread_ = Thread("plait-watchdog", [this] { watch(); });
}

void Watchdog::stop() {
  std::unique_lock lock(mutex_);
  is_stopping_ = true;
  Thread thread = std::move(thread_);
  lock.unlock();
  alarm_.notify();
  thread.join();
}

/// Returns false if it is to stop.
bool Watchdog::nap(Duration time) {
  for (const auto end = Clock::now() + time;;) {
    const std::uint32_t epoch = alarm_.epoch();
    const auto now = Clock::now();
    if (is_stopping_ || now >= end) return !is_stopping_;
    alarm_.sleep(epoch, end - now);
  }
}

/// If so, the next task or blocked call wakes it.
bool Watchdog::has_nothing_to_watch() {
  const std::lock_guard submitting(core_.submit_lock);
  const std::lock_guard lock(mutex_);
  is_parked_ =
      blocked_calls_.empty() && (!terms_.is_strict || core_.executor.progress.all_finished());
  if (is_parked_ && terms_.is_strict) core_.throttle.rearm();
  return is_parked_;
}

void Watchdog::watch() {
  const Progress& progress = core_.executor.progress;
  if (!nap(terms_.delay)) return;
  for (unsigned naps = 0;;) {
    const std::uint32_t epoch = alarm_.epoch();
    if (is_stopping_) return;
    if (has_nothing_to_watch()) {
      alarm_.sleep(epoch);
      naps = 0;
      continue;
    }
    const std::uint64_t finished = progress.finished();
    if (!nap(terms_.patience / naps_in_period)) return;
    naps = progress.finished() == finished ? naps + 1 : 0;
    if (!terms_.is_strict && naps != 0) {
      const std::lock_guard submitting(core_.submit_lock);
      if (is_anything_running(core_.executor)) naps = 0;
    }
    if (naps != 0 && naps % naps_in_period == 0) look(naps / naps_in_period);
  }
}

void Watchdog::look(unsigned periods) {
  const auto name_gates = name_gates_.load();
  const GateNames gates = name_gates != nullptr ? name_gates() : GateNames();
  std::string report;
  {
    const std::lock_guard submitting(core_.submit_lock);
    const std::uint64_t count = core_.executor.progress.unfinished();
    std::array<char, 32> time{};
    std::snprintf(time.data(), time.size(), "%g s",
                  std::chrono::duration<double>(terms_.patience).count() * periods);
    report = std::to_string(count) + (count == 1 ? " task is" : " tasks are") +
             " unfinished, and none has ended for " + time.data();
    if (core_.distributor) report += core_.distributor->where();
    {
      const std::lock_guard lock(mutex_);
      if (count == 0 && blocked_calls_.empty()) return;
      for (const char* call : blocked_calls_)
        report += std::string("\n  the program is blocked in ") + call;
    }
    report += report_stall(core_.executor, gates);
  }
  terms_.bark(report, periods);
}

BlockedCall::BlockedCall(Core& core, const char* call, const std::function<bool()>& is_over)
    : core_(core), call_(call), is_over_(is_over) {
  core.require_threads(call);
  {
    const std::lock_guard lock(core.watchdog.mutex_);
    core.watchdog.blocked_calls_.push_back(call);
    is_watched_ = static_cast<bool>(core.watchdog.thread_);
  }
  core.watchdog.wake();
  if (core.executor.shuffle) core.executor.shuffle->add_waiter(is_over);
}

BlockedCall::~BlockedCall() {
  if (core_.executor.shuffle) core_.executor.shuffle->remove_waiter(is_over_);
  const std::lock_guard lock(core_.watchdog.mutex_);
  auto& calls = core_.watchdog.blocked_calls_;
  calls.erase(std::ranges::find(calls, call_));
}

void BlockedCall::note_time() {
  if (!is_watched_ && Clock::now() - since_ >= unwatched_wait) {
    is_watched_ = true;
    try {
      core_.watchdog.start();
    } catch (const std::system_error& error) {
      std::fprintf(stderr, "plait: the watchdog cannot start: %s\n", error.what());
    }
  }
}

void BlockedCall::sleep(std::uint32_t epoch, Duration limit) {
  note_time();
  core_.executor.sleep(epoch, is_watched_ ? limit : std::min(limit, unwatched_wait));
}

}  // namespace plait::detail
