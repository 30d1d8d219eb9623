#include <algorithm>
#include <atomic>
#include <mutex>
#include <span>

#include "base/lifecycle.hpp"
#include "init/conf.hpp"
#include "runtime/core.hpp"
#include "tasks/waits.hpp"

namespace plait::starpu {
namespace {

// Recursive, because a policy's callback runs within starpu_init and may call it.
std::recursive_mutex mutex;
unsigned init_calls = 0;
std::atomic<int> is_up{0};

void stop(std::span<const Lifecycle> running) {
  for (std::size_t i = running.size(); i-- > 0;)
    if (running[i].stop != nullptr) running[i].stop(*started);
  delete started;
  started = nullptr;
}

int start(const starpu_conf& conf) {
  const auto cpus = static_cast<unsigned>(cpu_worker_count(conf));
  // With no CPU worker for the program, the core still needs one for its own tasks.
  Config config{.cpu_workers = std::max(cpus, 1U)};
  const std::span<const Lifecycle> all = families();
  for (const Lifecycle& family : all)
    if (family.configure != nullptr) family.configure(conf, config);
  started = new State(conf, config);

  const auto start_each = [](std::span<const Lifecycle> some) {
    for (const Lifecycle& family : some)
      if (family.start != nullptr) family.start(*started);
  };
  const auto devices = all.first(static_cast<std::size_t>(
      std::ranges::count(all, Lifecycle::Stage::devices, &Lifecycle::stage)));
  start_each(devices);
  for (unsigned i = 0; i < cpus; ++i)
    started->workers.push_back(
        {STARPU_CPU_WORKER, static_cast<int>(i), STARPU_MAIN_RAM, cpu, "CPU " + std::to_string(i)});
  if (started->workers.empty()) {
    stop(devices);
    return -ENODEV;
  }
  start_each(all.subspan(devices.size()));
  is_up = 1;
  is_up.notify_all();
  return 0;
}

}  // namespace
}  // namespace plait::starpu

using namespace plait::starpu;

int starpu_init(starpu_conf* conf) {
  const std::lock_guard lock(mutex);
  if (init_calls == 0) {
    starpu_conf settings;
    if (conf == nullptr) {
      starpu_conf_init(&settings);
    } else if (conf->magic == conf_magic) {
      settings = *conf;
      apply_environment(settings);
    } else {
      warn(__func__, "the configuration must come from starpu_conf_init");
      return -EINVAL;
    }
    init_calls = 1;
    const int error = guarded(__func__, [&] { return start(settings); });
    if (error != 0) init_calls = 0;
    return error;
  }
  ++init_calls;
  return 0;
}

int starpu_initialize(starpu_conf* conf, int* /*argc*/, char*** /*argv*/) {
  return starpu_init(conf);
}

int starpu_is_initialized() { return is_up; }
void starpu_wait_initialized() { is_up.wait(0); }
void starpu_worker_wait_for_initialisation() { is_up.wait(0); }

void starpu_shutdown() {
  // A handler that runs at exit also runs in a forked child, and in a task that exits.
  if (started != nullptr && started->core.is_stranded()) return;
  const std::lock_guard lock(mutex);
  State& running = state(__func__);
  if (--init_calls != 0) return;
  require_may_block(__func__);
  guarded(__func__, [&] {
    finish_for_shutdown(running);
    is_up = 0;
    stop(families());
  });
}
