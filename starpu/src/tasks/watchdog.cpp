// StarPU's variables for the core's watchdog.
#include "runtime/watchdog.hpp"

#include <atomic>
#include <bit>
#include <string>

#include "base/environment.hpp"
#include "base/lifecycle.hpp"
#include "deps/graph.hpp"
#include "runtime/core.hpp"

namespace plait::starpu {
namespace {

using std::chrono::microseconds;

std::atomic<void (*)(void*)> hook{nullptr};
std::atomic<void*> hook_argument{nullptr};

void start(State& state) {
  detail::Watchdog& watchdog = state.core.watchdog;
  watchdog.set_gate_names(name_gates);
  if (const int period = number_from("STARPU_WATCHDOG_TIMEOUT").value_or(0); period > 0) {
    const auto bark = [&progress = state.core.executor.progress,
                       crashes = is_switched_on("STARPU_WATCHDOG_CRASH")](const std::string& report,
                                                                          unsigned periods) {
      if (progress.all_finished()) return;
      if (const auto function = hook.load())
        function(hook_argument);
      else if (!crashes && std::has_single_bit(periods))
        warn("STARPU_WATCHDOG_TIMEOUT", report);
      if (!crashes) return;
      if (started->tracer != nullptr) started->tracer->close();
      misuse("STARPU_WATCHDOG_CRASH", report);
    };
    watchdog.restart({.patience = microseconds(period),
                      .delay = microseconds(number_from("STARPU_WATCHDOG_DELAY").value_or(0)),
                      .bark = bark});
  }
  state.names_tasks = state.names_tasks || watchdog.is_strict();
}

void stop(State& state) { state.core.watchdog.stop(); }

const Enlisted watchdog_family{{.stage = Lifecycle::Stage::last, .start = start, .stop = stop}};

}  // namespace
}  // namespace plait::starpu

void starpu_task_watchdog_set_hook(void (*hook)(void*), void* hook_arg) {
  plait::starpu::hook_argument = hook_arg;
  plait::starpu::hook = hook;
}
