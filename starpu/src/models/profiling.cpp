// The profiling switch, the workers' counts, and arithmetic on times.
#include "models/profiling.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "base/environment.hpp"
#include "base/hardware.hpp"
#include "base/lifecycle.hpp"
#include "base/spin_lock.hpp"
#include "models/observe.hpp"

namespace plait::starpu {
namespace {

struct Counts {
  double since = 0;
  double executing = 0;
  double in_callbacks = 0;
  int tasks = 0;
  std::uint64_t used_cycles = 0;
  std::uint64_t stall_cycles = 0;
  double energy = 0;
  double flops = 0;
};

struct alignas(detail::apart) Account {
  detail::SpinLock lock;
  Counts counts;
};

std::array<Account, STARPU_NMAXWORKERS> accounts;
std::atomic<int> profiling_status{STARPU_PROFILING_DISABLE};

template <class Change>
void change_counts(int worker, Change change) {
  if (worker < 0 || worker >= STARPU_NMAXWORKERS) return;
  const std::lock_guard lock(accounts[worker].lock);
  change(accounts[worker].counts);
}

void reset_counts() {
  const double now = starpu_timing_now();
  for (int worker = 0; worker < STARPU_NMAXWORKERS; ++worker)
    change_counts(worker, [&](Counts& counts) { counts = {now}; });
  if (started != nullptr) reset_buses();
}

timespec from_nanoseconds(std::int64_t count) {
  const std::int64_t rest = (count % STARPU_NS_PER_S + STARPU_NS_PER_S) % STARPU_NS_PER_S;
  return {(count - rest) / STARPU_NS_PER_S, rest};
}

std::int64_t nanoseconds(const timespec* time) {
  return time->tv_sec * STARPU_NS_PER_S + time->tv_nsec;
}

void display_summaries(State& /*state*/) {
  starpu_profiling_bus_helper_display_summary();
  starpu_profiling_worker_helper_display_summary();
}

void start_profiling(State& /*state*/) { starpu_profiling_init(); }

const Enlisted profiling_family{
    {.stage = Lifecycle::Stage::models, .start = start_profiling, .stop = display_summaries}};

}  // namespace

timespec timespec_of(double microseconds) {
  return from_nanoseconds(std::llround(microseconds * 1e3));
}

void count_kernel(int worker, double microseconds, const starpu_task& task) {
  change_counts(worker, [&](Counts& counts) {
    counts.executing += microseconds;
    ++counts.tasks;
    counts.used_cycles += task.profiling_info->used_cycles;
    counts.stall_cycles += task.profiling_info->stall_cycles;
    counts.energy += task.profiling_info->energy_consumed;
    counts.flops += task.flops;
  });
}

void count_callback(int worker, double microseconds) {
  change_counts(worker, [&](Counts& counts) { counts.in_callbacks += microseconds; });
}

}  // namespace plait::starpu

using namespace plait::starpu;

int starpu_profiling_status_set(int wanted) {
  const int enabled = wanted != STARPU_PROFILING_DISABLE ? 1 : 0;
  if (enabled != 0) reset_counts();
  const int before = profiling_status.exchange(enabled);
  watchers += enabled - before;
  return before;
}

int starpu_profiling_status_get() { return profiling_status.load(std::memory_order_relaxed); }

void starpu_profiling_init() {
  reset_counts();
  if (is_switched_on("STARPU_PROFILING") || is_switched_on("STARPU_WORKER_STATS"))
    starpu_profiling_status_set(STARPU_PROFILING_ENABLE);
}

int starpu_profiling_worker_get_info(int workerid, starpu_profiling_worker_info* info) {
  worker(__func__, workerid);
  const double now = starpu_timing_now();
  Counts taken;
  change_counts(workerid, [&](Counts& counts) { taken = std::exchange(counts, {now}); });
  if (info == nullptr) return 0;
  const double total = now - taken.since;
  *info = {};
  info->start_time = timespec_of(taken.since);
  info->total_time = timespec_of(total);
  info->executing_time = info->all_executing_time = timespec_of(taken.executing);
  info->callback_time = info->all_callback_time = timespec_of(taken.in_callbacks);
  info->sleeping_time = info->all_sleeping_time =
      timespec_of(std::max(0.0, total - taken.executing - taken.in_callbacks));
  info->executed_tasks = taken.tasks;
  info->used_cycles = taken.used_cycles;
  info->stall_cycles = taken.stall_cycles;
  info->energy_consumed = taken.energy;
  info->flops = taken.flops;
  return 0;
}

void starpu_profiling_worker_helper_display_summary() {
  if (!is_switched_on("STARPU_WORKER_STATS")) return;
  fprintf(stderr, "Time in kernels:\n");
  int id = 0;
  for (const WorkerInfo& each : state(__func__).workers) {
    starpu_profiling_worker_info info;
    starpu_profiling_worker_get_info(id++, &info);
    fprintf(stderr, "%s: %d task(s), executing %.2f ms of %.2f ms\n", each.name.c_str(),
            info.executed_tasks, starpu_timing_timespec_to_us(&info.executing_time) / 1e3,
            starpu_timing_timespec_to_us(&info.total_time) / 1e3);
  }
}

void starpu_timespec_clear(timespec* time) { *time = {}; }

void starpu_timespec_add(const timespec* a, const timespec* b, timespec* sum) {
  *sum = from_nanoseconds(nanoseconds(a) + nanoseconds(b));
}

void starpu_timespec_sub(const timespec* a, const timespec* b, timespec* difference) {
  *difference = from_nanoseconds(nanoseconds(a) - nanoseconds(b));
}

void starpu_timespec_accumulate(timespec* total, const timespec* more) {
  starpu_timespec_add(total, more, total);
}

double starpu_timing_timespec_to_us(const timespec* time) {
  return static_cast<double>(nanoseconds(time)) / 1e3;
}

double starpu_timing_timespec_delay_us(const timespec* start, const timespec* end) {
  return static_cast<double>(nanoseconds(end) - nanoseconds(start)) / 1e3;
}

int starpu_fxt_is_enabled() { return 0; }
void starpu_fxt_autostart_profiling(int /*autostart*/) {}
void starpu_fxt_start_profiling() {}
void starpu_fxt_stop_profiling() {}
void starpu_fxt_trace_user_event(unsigned long /*code*/) {}
void starpu_fxt_trace_user_event_string(const char* /*text*/) {}
