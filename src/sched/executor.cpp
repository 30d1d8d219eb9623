#include "sched/executor.hpp"

#include <pthread.h>

#include <algorithm>
#include <utility>

#include "check/checker.hpp"
#include "data/private_copies.hpp"
#include "graph/edges.hpp"
#include "sched/driver.hpp"

namespace plait::detail {
namespace {

constexpr Duration watch_time = std::chrono::microseconds(8);

thread_local Worker* own_worker = nullptr;
thread_local TaskNode* launching = nullptr;

}  // namespace

Executor::Executor(const Config& config, SubmitLock& lock, Tracer* trace)
    : submit_lock(lock),
      tracer(trace),
      workers(config.cpu_workers),
      cpu(workers, lock, progress),
      models(config.model_directory.value_or("")),
      devices(*this, config),
      placement(*this, config),
      team_(*this, config.cpu_workers) {
  try {
    for (Worker& worker : workers) {
      worker.id = static_cast<unsigned>(threads_.size());
      threads_.emplace_back([this, &worker] { work(worker); });
    }
  } catch (...) {
    stop();
    throw;
  }
}

void Executor::stop() {
  cpu.sleep.stop();
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
  io_.stop();
  devices.stop();
  if (shuffle) shuffle->stop();
  coherence.close();
}

const Worker* Executor::this_worker() const { return is_own_thread() ? own_worker : nullptr; }
TaskNode& Executor::running() {
  if (own_worker == nullptr) return *launching;
  // The caller may give the task flags.
  if (own_worker->runs_lined_up) served_->leave_lineup(*own_worker);
  return *own_worker->running;
}
void Executor::note_launch(TaskNode& task) { launching = &task; }

bool Executor::is_idle() const {
  return cpu.is_idle() && std::all_of(devices.drivers().begin(), devices.drivers().end(),
                                      [](const auto& driver) { return driver->is_idle(); });
}

inline void Executor::return_slots(Lane& lane) {
  if (lane.of_chunk != 0 && pool.retire(lane.chunk, std::exchange(lane.of_chunk, 0)))
    progress.report_chunks_out(pool.chunks_out());
}

[[gnu::always_inline]] inline void Executor::wake(TaskList waiters, Lane& lane) {
  while (TaskNode* waiter = waiters.pop()) {
    if (waiter->next != nullptr) {
      prefetch_for_write(waiter->next);
    } else if (lane.worker != nullptr && lane.next == nullptr && waiter->flags == 0) {
      lane.next = waiter;  // Untested: the worker has nothing better to do than to watch it.
      return;
    }
    if (!ready_or_hang(pool, *waiter)) continue;
    if (waiter->flags == 0)
      offer(*waiter, lane);
    else
      lane.ready.push(*waiter);
  }
}

[[gnu::always_inline]] inline void Executor::count_off(std::uint32_t index, Lane& lane) {
  if (const std::uint32_t chunk = index / TaskPool::chunk_size; chunk != lane.chunk) {
    return_slots(lane);
    lane.chunk = chunk;
  }
  ++lane.of_chunk;
}

[[gnu::always_inline]] inline void Executor::mark_done(TaskNode& task, Lane& lane) {
  wake(advance(pool, task, Phase::done), lane);
  count_off(task.index, lane);
}

[[gnu::always_inline]] inline void Executor::end(TaskNode& task, Lane& lane) {
  if (task.has(excluding)) exclusion.release(task, lane.ready);
  if (task.has(extended)) extras_of(task).~Extras();
  if (task.type->destroy != nullptr) task.type->destroy(task.closure());
  mark_done(task, lane);
}

inline void Executor::count_finished(Lane& lane) {
  if (lane.worker != nullptr)
    bump(lane.worker->finished);
  else
    ++lane.finished;
}

void Executor::finish(TaskNode& task, Lane& lane) {
  if (tracer != nullptr && task.has(light | cancelled | recorded)) tracer->ended(task.ref());
  if (task.has(inspected) && shuffle) shuffle->note_end(task, lane);
  if (task.type == &join_of_holds) {
    end(task, lane);
  } else if (!task.has(attended)) {
    end(task, lane);
    count_finished(lane);
  } else if (task.type->attendant(task.closure()).may_end(task)) {
    end_attended(task, lane);
  }
}

void Executor::end_attended(TaskNode& task, Lane& lane) {
  Attendant& attendant = task.type->attendant(task.closure());
  end(task, lane);
  attendant.next = nullptr;
  (lane.ended == nullptr ? lane.ended : lane.last_ended->next) = &attendant;
  lane.last_ended = &attendant;
}

void Executor::dismiss(TaskNode& task) {
  Lane lane;
  end_attended(task, lane);
  flush(lane);
}

void Executor::open_gate(TaskNode& gate) {
  Lane lane;
  --closed_gates;
  end(gate, lane);
  flush(lane);
}

bool Executor::resume() {
  TaskList kept;
  if (!pause.end(kept)) return false;
  // One by one, so that the most urgent is the first that a worker can see.
  Lane lane;
  while (TaskNode* task = kept.pop()) {
    if (task->flags == 0 || (task->has(staged) && !task->has(blocking)))
      offer(*task, lane);
    else
      dispatch(*task, lane);
  }
  flush(lane);
  return true;
}

void Executor::end_held(TaskNode& task, Lane& lane) {
  if (tracer != nullptr) tracer->ended(task.ref());
  end(task, lane);
  --open_holds;
}

void Executor::set_aside(Lane& lane) {
  pass_on(lane);
  hand_on_next(lane);
}

void Executor::hand_on_next(Lane& lane) {
  if (lane.next == nullptr) return;
  cpu.push(*lane.worker, *std::exchange(lane.next, nullptr));
  cpu.sleep.notify();
}

void Executor::pass_on(Lane& lane) {
  for (;;) {
    while (TaskNode* task = lane.ready.pop()) dispatch(*task, lane);
    if (std::exchange(lane.posted, false)) {
      cpu.poller()->push(lane);
      continue;
    }
    if (std::exchange(lane.queued, false)) cpu.sleep.notify();
    if (lane.ended == nullptr) {
      if (!std::exchange(lane.shuffles, false)) return;
      shuffle->advance(lane);
      continue;
    }
    Attendant& attendant = *std::exchange(lane.ended, lane.ended->next);
    if (attendant.takes_long) hand_on_next(lane);
    attendant.after_end();
    count_finished(lane);
  }
}

void Executor::flush(Lane& lane) {
  if (is_rehearsing) end_rehearsal();
  pass_on(lane);
  return_slots(lane);
  if (lane.finished == 0) return;
  progress.count_finished(std::exchange(lane.finished, 0));
  progress.report();
}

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

void Executor::work(Worker& self) {
  adopt_thread();
  own_worker = &self;
  if (tracer != nullptr) tracer->adopt_worker(self.id);
  pthread_setname_np(pthread_self(), "plait-cpu");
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

void Executor::start(TaskList tasks) {
  Lane lane;
  wake(tasks, lane);
  flush(lane);
}

void Executor::sleep(std::uint32_t epoch, Duration limit) {
  if (Poller* poller = cpu.poller())
    poller->sleep(progress.signal, epoch, limit);
  else
    progress.signal.sleep(epoch, limit);
}

bool Executor::mark_issued(TaskNode& task, Lane& lane) {
  if (task.has(excluding)) exclusion.release(task, lane.ready);
  task.flags &= ~excluding;
  wake(advance(pool, task, Phase::issued), lane);
  return task.state.load(std::memory_order_relaxed).index() != 0;
}

}  // namespace plait::detail
