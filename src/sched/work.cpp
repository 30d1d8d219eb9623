// What a CPU worker, or a thread for I/O, does with every task.
#include <mutex>
#include <utility>

#include "data/private_copies.hpp"
#include "sched/ending.hpp"

namespace plait::detail {
namespace {

constexpr Duration watch_time = std::chrono::microseconds(8);

thread_local Worker* own_worker = nullptr;
thread_local TaskNode* launching = nullptr;
thread_local const TaskNode* blocking_task = nullptr;

}  // namespace

const Worker* Executor::this_worker() const { return is_own_thread() ? own_worker : nullptr; }
TaskNode& Executor::running() {
  if (own_worker == nullptr) return *launching;
  // The caller may give the task flags.
  if (own_worker->runs_lined_up) served_->leave_lineup(*own_worker);
  return *own_worker->running;
}
const TaskNode* Executor::host_task() {
  return own_worker != nullptr ? own_worker->running : blocking_task;
}
void Executor::note_launch(TaskNode& task) { launching = &task; }

// Predecessors on other workers often end within microseconds. Watching them saves handing the
// task to one of those workers, and then stealing it back.
bool Executor::await_or_hang(TaskNode& task, Lane& lane) {
  Worker& self = *lane.worker;
  if (!self.solo && self.queue.size() == 0) {
    const auto deadline = Clock::now() + watch_time;
    while (lane.next == nullptr && Clock::now() < deadline) {
      for (int i = 0; i < 4; ++i, relax())
        if (is_ready(pool, task)) return true;
      lane.next = cpu.try_find(self);
    }
  }
  if (!ready_or_hang(pool, task)) return false;
  set_aside(lane);
  return true;
}

inline void Executor::run(TaskNode& task, Lane& lane) {
  Worker& self = *lane.worker;
  if (!is_ready(pool, task) && !await_or_hang(task, lane)) return;
  if (pause.keeps(task)) [[unlikely]]
    return;
  self.running = &task;
  if (exclusion.is_early(task)) [[unlikely]]
    exclusion.adopt(task);
  if (task.flags != 0 && !task.has(staged)) [[unlikely]] {
    dispatch(task, lane);
  } else if (task.has(teamwork)) [[unlikely]] {
    run_staged(task, lane);
  } else {
    const bool due = self.meter.tick();
    const bool timed = due && !self.solo;
    const auto start = timed ? Clock::now() : Clock::time_point();
    const bool plain = task.flags == 0;
    try {
      if (!plain) {
        run_staged(task, lane);
      } else if (failures.admit(task)) {
        const TracedRun traced(tracer, task);
        task.type->run(task.closure(), task.operands);
      }
    } catch (...) {
      failures.fail(task, std::current_exception());
    }
    if (timed)
      cpu.sample(self, Clock::now() - start);
    else if (due)
      cpu.review_solo(self);
    // The kernel may have asked for its attendant.
    if (plain && task.flags == 0) [[likely]] {
      end(task, lane);
      bump(self.finished);
    } else if (plain) {
      finish(task, lane);
    }
  }
  if (!lane.ready.empty() || lane.queued || lane.posted || lane.ended != nullptr) pass_on(lane);
}

/// Afterwards the lineup has been closed, and the worker's task is an ordinary one.
void Executor::leave_lineup(Worker& self) const {
  const std::lock_guard closing(submit_lock);
  self.runs_lined_up = false;
}

[[gnu::noinline]] void Executor::run_lineup(Lane& lane) {
  Worker& self = *lane.worker;
  Stretch own = self.lined_up;
  LinedUp* entry = cpu.lineup.begin(
      own, [&](std::uint64_t tasks) { return progress.finished() == tasks && !failures.any(); });
  // The earlier tasks are somewhere else, perhaps for long, and must hold up only their successors.
  if (entry == nullptr) return leave_lineup(self);

  self.runs_lined_up = true;
  do {
    const TaskType* const type = entry->type;
    const std::uint32_t index = entry->index;
    std::byte* const closure = entry->closure();
    TaskNode& task = pool.at(index);
    self.running = &task;
    try {
      auto* const operands = reinterpret_cast<void**>(closure + type->size);
      type->run(closure, (entry->flags & privates) == 0
                             ? operands
                             : views_for(self.id, operands, entry->use_count));
    } catch (...) {
      leave_lineup(self);
      failures.fail(task, std::current_exception());
    }
    if (self.meter.tick()) cpu.review_solo(self);
    if (!self.runs_lined_up) [[unlikely]] {
      finish(task, lane);
      break;
    }
    if (type->destroy != nullptr) type->destroy(closure);
    if (cpu.lineup.advance(own, entry)) [[likely]] {
      count_off(index, lane);
    } else {
      leave_lineup(self);
      mark_done(task, lane);
      entry = nullptr;
    }
    bump(self.finished);
  } while (entry != nullptr);
  self.runs_lined_up = false;
  pass_on(lane);
}

void Executor::run_blocking(TaskNode& task) {
  adopt_thread();
  blocking_task = &task;
  Lane lane;
  run_staged(task, lane);
  flush(lane);
}

void Executor::work(Worker& self) {
  adopt_thread();
  own_worker = &self;
  if (tracer != nullptr) tracer->adopt_worker(self.id);
  Lane lane;
  lane.worker = &self;
  for (;;) {
    if (!self.solo && cpu.submitter.is_here()) [[unlikely]] {
      set_aside(lane);
      return_slots(lane);
      cpu.stand_aside();
    } else if (cpu.shared.top() == ReadyHeap::Top::urgent) [[unlikely]] {
      set_aside(lane);
    }
    TaskNode* task = cpu.answer_summons(self);
    if (task != nullptr) [[unlikely]]
      set_aside(lane);
    else
      task = std::exchange(lane.next, nullptr);
    if (task == nullptr) task = cpu.pop(self);
    if (task == nullptr) {
      return_slots(lane);
      task = cpu.find(self);
      if (task == nullptr) return;
      if (task == &cpu.lineup_call) {
        run_lineup(lane);
        continue;
      }
    }
    run(*task, lane);
  }
}

}  // namespace plait::detail
