#include "tasks/waits.hpp"

#include <algorithm>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/environment.hpp"
#include "base/lifecycle.hpp"
#include "contexts/context.hpp"
#include "graph/unfinished.hpp"
#include "runtime/core.hpp"
#include "tasks/job.hpp"

namespace plait::starpu {
namespace {

using detail::Duration;
using std::chrono::microseconds;

constexpr Duration spin_time = microseconds(60);
constexpr Duration first_nap = microseconds(20);
constexpr Duration longest_nap = microseconds(1000);

std::atomic<int> least_submitted{-1};

/// A pure condition may be tested from any thread.
void block(const char* call, const std::function<bool()>& condition, Duration nap,
           bool is_pure = true) {
  require_may_block(call);
  if (condition()) return;
  detail::Executor& executor = state(call).core.executor;
  detail::Signal& signal = executor.progress.signal;
  const auto waiting = executor.progress.wait_for_one();
  executor.cpu.submitter.vacate();
  executor.cpu.submitter.note_waiting();
  if (nap == detail::Signal::forever) {
    const std::uint32_t epoch = signal.epoch();
    const auto has_news = [&] { return signal.epoch() != epoch; };
    if (condition() || (executor.progress.spin_for_one(has_news, spin_time) && condition())) return;
  }
  guarded(call, [&] {
    const std::function<bool()> unknown;
    detail::BlockedCall blocked(started->core, call, is_pure ? condition : unknown);
    for (std::uint32_t epoch = signal.epoch(); !condition(); epoch = signal.epoch()) {
      blocked.sleep(epoch, nap);
      if (nap < longest_nap) nap += nap / 2;
    }
  });
}

/// For conditions on counts. No task would be cheap if each had to tell the waiters.
void poll_until(const char* call, const std::function<bool()>& condition) {
  block(call, condition, first_nap);
}

std::uint64_t unfinished(const State& state) {
  const auto count = state.unfinished.load();
  return count != nullptr ? count(state) : state.core.executor.progress.unfinished();
}

std::uint64_t unfinished_in(const char* call, unsigned id) {
  if (id != 0) return context(call, id).unfinished;
  // In this order, only runs that are among `all` are subtracted, so the result is never too low.
  const std::uint64_t entered = entered_elsewhere;
  const std::uint64_t all = unfinished(state(call));
  const std::uint64_t elsewhere = entered - std::min(entered, left_elsewhere.load());
  return all - std::min(all, elsewhere);
}

/// Whether nothing has happened between two looks that both found all threads idle.
class Standstill {
 public:
  explicit Standstill(const detail::Executor& executor) : executor_(executor) {}

  bool operator()() {
    const auto before = std::exchange(finished_, std::nullopt);
    if (executor_.is_idle()) finished_ = executor_.progress.finished();
    return executor_.progress.all_finished() || (finished_ && finished_ == before);
  }

 private:
  const detail::Executor& executor_;
  std::optional<std::uint64_t> finished_;
};

void await_standstill(const char* call) {
  block(call, Standstill(state(call).core.executor), first_nap, false);
}

/// At a standstill: the accesses that the program has acquired and not released.
std::vector<std::shared_ptr<detail::Hold>> granted_holds(detail::Core& core) {
  std::vector<std::shared_ptr<detail::Hold>> holds;
  const std::lock_guard lock(core.submit_lock);
  for_each_unfinished(core.executor.pool, [&](const detail::TaskNode& task) {
    if (!task.has(detail::held)) return true;
    const auto& hold = *static_cast<const std::shared_ptr<detail::Hold>*>(task.closure());
    if (hold->state == detail::Hold::State::granted) holds.push_back(hold);
    return true;
  });
  return holds;
}

/// Removes one kind of obstacle, since that may remove others. Returns false if there is none.
bool drop_blocked(detail::Core& core) {
  if (GraphLock lock; lock.set_all_free()) {
    is_dropping = true;  // The gates open only when the lock goes.
    return true;
  }
  if (const auto holds = granted_holds(core); !holds.empty()) {
    is_dropping = true;
    for (const auto& hold : holds) core.executor.release(*hold);
    return true;
  }
  return Job::drop_all_kept();
}

void read_limits(State& /*state*/) {
  least_submitted = number_from("STARPU_LIMIT_MIN_SUBMITTED_TASKS").value_or(-1);
  most_submitted = number_from("STARPU_LIMIT_MAX_SUBMITTED_TASKS").value_or(-1);
}

const Enlisted waits_family{{.stage = Lifecycle::Stage::tasks, .start = read_limits}};

}  // namespace

std::atomic<bool> is_dropping{false};
std::atomic<int> most_submitted{-1};

void wait_until(const char* call, const std::function<bool()>& condition) {
  block(call, condition, detail::Signal::forever);
}

void wait_for(const char* call, starpu_task& task) {
  const Job& job = job_of(task);
  wait_until(call, [&] { return job.is_finished.load(); });
  if (task.destroy != 0) destroy(task);
}

void wait_for_room() {
  const int least = least_submitted;
  if (least >= 0 && starpu_task_nsubmitted() > most_submitted && may_block() &&
      starpu_is_paused() == 0)
    starpu_task_wait_for_n_submitted(static_cast<unsigned>(least));
}

void finish_for_shutdown(State& state) {
  detail::Executor& executor = state.core.executor;
  while (executor.resume()) {
  }
  staff_empty_contexts();
  do {
    await_standstill("starpu_shutdown");
  } while (!executor.progress.all_finished() && drop_blocked(state.core));
  state.core.waits.release_all();
  state.core.waits.all(false);
  is_dropping = false;
}

}  // namespace plait::starpu

using namespace plait::starpu;

int starpu_task_finished(starpu_task* task) {
  if (task->detach != 0) misuse(__func__, "the task is detached");
  return job_of(*task).is_finished ? 1 : 0;
}

int starpu_task_wait(starpu_task* task) {
  if (task->detach != 0) misuse(__func__, "the task is detached");
  if (task->synchronous != 0) return -EINVAL;
  wait_for(__func__, *task);
  return 0;
}

int starpu_task_wait_array(starpu_task** tasks, unsigned nb_tasks) {
  for (starpu_task* const task : std::span(tasks, nb_tasks))
    if (const int error = starpu_task_wait(task)) return error;
  return 0;
}

int starpu_task_wait_for_all() {
  State& running = state(__func__);
  require_may_block(__func__);
  if (current_context != 0 && current_context != no_context) {
    for (const unsigned id : with_nested(current_context)) starpu_task_wait_for_all_in_ctx(id);
  } else if (running.unfinished != nullptr) {
    poll_until(__func__, [&] { return unfinished(running) == 0; });
  } else {
    guarded(__func__, [&] { running.core.waits.all(false); });
  }
  return 0;
}

int starpu_task_wait_for_all_in_ctx(unsigned sched_ctx_id) {
  return starpu_task_wait_for_n_submitted_in_ctx(sched_ctx_id, 0);
}

int starpu_task_wait_for_n_submitted_in_ctx(unsigned sched_ctx_id, unsigned n) {
  const char* const call = __func__;
  poll_until(call, [&] { return unfinished_in(call, sched_ctx_id) <= n; });
  return 0;
}

int starpu_task_wait_for_n_submitted(unsigned n) {
  const State& running = state(__func__);
  poll_until(__func__, [&] { return unfinished(running) <= n; });
  return 0;
}

int starpu_task_wait_for_no_ready() {
  await_standstill(__func__);
  return 0;
}

int starpu_task_nsubmitted() { return static_cast<int>(unfinished(state(__func__))); }

void starpu_set_limit_min_submitted_tasks(int limit_min) { least_submitted = limit_min; }
void starpu_set_limit_max_submitted_tasks(int limit_max) { most_submitted = limit_max; }

void starpu_pause() { state(__func__).runtime.pause(); }

void starpu_resume() {
  if (!state(__func__).core.executor.resume()) warn(__func__, "there is no pause to end");
}

int starpu_is_paused() {
  return started != nullptr && started->core.executor.pause.is_on() ? 1 : 0;
}
