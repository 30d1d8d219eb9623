// Tells when tasks are unfinished and none of them ends.
#include <atomic>
#include <string>
#include <thread>
#include <utility>

#include "base/environment.hpp"
#include "base/lifecycle.hpp"
#include "runtime/core.hpp"

namespace plait::starpu {
namespace {

using std::chrono::microseconds;

std::atomic<void (*)(void*)> hook{nullptr};
std::atomic<void*> hook_argument{nullptr};

class Watchdog {
 public:
  Watchdog(const detail::Progress& progress, microseconds period)
      : progress_(progress), period_(period), thread_([this] { watch(); }) {}
  ~Watchdog() {
    stop_.notify();
    thread_.join();
  }

 private:
  /// Returns false if it is to stop.
  bool sleep(microseconds time) {
    const auto end = detail::Clock::now() + time;
    for (auto now = detail::Clock::now(); stop_.epoch() == 0 && now < end;
         now = detail::Clock::now())
      stop_.sleep(0, end - now);
    return stop_.epoch() == 0;
  }

  void watch() {
    if (!sleep(microseconds(number_from("STARPU_WATCHDOG_DELAY").value_or(0)))) return;
    for (;;) {
      const std::uint64_t finished = progress_.finished();
      const bool was_busy = !progress_.all_finished();
      if (!sleep(period_)) return;
      if (was_busy && progress_.finished() == finished) bark();
    }
  }

  void bark() const {
    const std::string cause = std::to_string(progress_.unfinished()) +
                              " tasks are unfinished, and none has ended for " +
                              std::to_string(period_.count()) + " microseconds";
    if (const auto function = hook.load())
      function(hook_argument);
    else
      warn("STARPU_WATCHDOG_TIMEOUT", cause);
    if (number_from("STARPU_WATCHDOG_CRASH").value_or(0) != 0)
      misuse("STARPU_WATCHDOG_CRASH", cause);
  }

  const detail::Progress& progress_;
  microseconds period_;
  detail::Signal stop_;
  std::thread thread_;
};

Watchdog* watchdog = nullptr;

void start(State& state) {
  if (const int period = number_from("STARPU_WATCHDOG_TIMEOUT").value_or(0); period > 0)
    watchdog = new Watchdog(state.core.executor.progress, microseconds(period));
}

void stop(State& /*state*/) { delete std::exchange(watchdog, nullptr); }

const Enlisted watchdog_family{{.stage = Lifecycle::Stage::last, .start = start, .stop = stop}};

}  // namespace
}  // namespace plait::starpu

void starpu_task_watchdog_set_hook(void (*hook)(void*), void* hook_arg) {
  plait::starpu::hook_argument = hook_arg;
  plait::starpu::hook = hook;
}
