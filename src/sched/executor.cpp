#include "sched/executor.hpp"

#include <pthread.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "data/private_copies.hpp"
#include "graph/edges.hpp"
#include "sched/driver.hpp"

namespace plait::detail {
namespace {

constexpr Duration watch_time = std::chrono::microseconds(8);

thread_local const Executor* served = nullptr;

/// Whether the host's copies are known to be fit for the task, without taking a lock.
bool is_on_host(const TaskNode& task) {
  for (std::uint32_t i = 0; i < task.use_count; ++i) {
    const auto [node, mode] = task.use(i);
    const Level needed = mode == Mode::read ? Level::read : Level::write;
    if (!is_private(mode) && node->on_host.load(std::memory_order_acquire) < needed) return false;
  }
  return true;
}

}  // namespace

Executor::Executor(const Config& config, SpinLock& submit_lock)
    : workers(config.cpu_workers), cpu(workers, submit_lock, progress), devices(*this, config) {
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
  devices.stop();
  coherence.close();
}

bool Executor::is_own_thread() const { return served == this; }
void Executor::adopt_thread() const { served = this; }

inline void Executor::return_slots(Lane& lane) {
  if (lane.of_chunk != 0 && pool.retire(lane.chunk, std::exchange(lane.of_chunk, 0)))
    progress.report_chunks_out(pool.chunks_out());
}

inline void Executor::offer(TaskNode& task, Lane& lane) {
  if (lane.worker == nullptr || task.has(prioritised)) {
    cpu.shared.push(task);
    lane.queued = true;
  } else if (TaskNode* const later = std::exchange(lane.next, &task)) {
    cpu.push(*lane.worker, *later);
    lane.queued = true;
  }
}

inline void Executor::wake(TaskList waiters, Lane& lane) {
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

inline void Executor::end(TaskNode& task, Lane& lane) {
  if (task.has(excluding)) exclusion_.release(task, lane.ready);
  if (task.type->destroy != nullptr) task.type->destroy(task.closure());
  const std::uint32_t chunk = task.index / TaskPool::chunk_size;
  wake(advance(pool, task, Phase::done), lane);
  if (chunk != lane.chunk) {
    return_slots(lane);
    lane.chunk = chunk;
  }
  ++lane.of_chunk;
}

void Executor::finish(TaskNode& task, Lane& lane) {
  end(task, lane);
  if (lane.worker != nullptr)
    bump(lane.worker->finished);
  else
    ++lane.finished;
}

void Executor::pass_on(Lane& lane) {
  while (TaskNode* task = lane.ready.pop()) dispatch(*task, lane);
  if (std::exchange(lane.queued, false)) cpu.sleep.notify();
}

void Executor::flush(Lane& lane) {
  pass_on(lane);
  return_slots(lane);
  if (lane.finished == 0) return;
  progress.count_finished(std::exchange(lane.finished, 0));
  progress.report();
}

inline void Executor::call_kernel(TaskNode& task, Worker& self) {
  try {
    if (!task.has(privates)) [[likely]] {
      task.type->run(task.closure(), task.operands);
      return;
    }
    thread_local std::vector<void*> views;
    views.assign(task.operands, task.operands + task.use_count);
    for (std::uint32_t i = 0; i < task.use_count; ++i)
      if (is_private(task.use(i).mode)) views[i] = &task.use(i).node->privates->for_worker(self.id);
    task.type->run(task.closure(), views.data());
  } catch (...) {
    failures.fail(task, std::current_exception());
  }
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
  if (lane.next != nullptr) cpu.push(self, *std::exchange(lane.next, nullptr));
  cpu.sleep.notify();
  return true;
}

inline void Executor::run(TaskNode& task, Lane& lane) {
  Worker& self = *lane.worker;
  if (!is_ready(pool, task) && !await_or_hang(task, lane)) return;
  if (task.flags != 0 && !task.has(staged)) [[unlikely]] {
    dispatch(task, lane);
  } else {
    const bool due = self.meter.tick();
    const bool timed = due && !self.solo;
    const auto start = timed ? Clock::now() : Clock::time_point();
    if (task.flags == 0 ? failures.admit(task) : !task.has(cancelled)) call_kernel(task, self);
    if (timed)
      cpu.sample(self, Clock::now() - start);
    else if (due)
      cpu.review_solo(self);
    end(task, lane);
    bump(self.finished);
  }
  if (!lane.ready.empty() || lane.queued) pass_on(lane);
}

void Executor::work(Worker& self) {
  adopt_thread();
  pthread_setname_np(pthread_self(), "plait-cpu");
  Lane lane;
  lane.worker = &self;
  for (;;) {
    TaskNode* task = std::exchange(lane.next, nullptr);
    if (!self.solo && cpu.submitter.is_here()) [[unlikely]] {
      if (task != nullptr) cpu.push(self, *std::exchange(task, nullptr));
      return_slots(lane);
      cpu.stand_aside();
    } else if (task != nullptr && cpu.shared.top() == ReadyHeap::Top::urgent) [[unlikely]] {
      cpu.push(self, *std::exchange(task, nullptr));
      cpu.sleep.notify();
    }
    if (task == nullptr) task = cpu.pop(self);
    if (task == nullptr) {
      return_slots(lane);
      task = cpu.find(self);
      if (task == nullptr) return;
    }
    run(*task, lane);
  }
}

void Executor::start(TaskList tasks) {
  Lane lane;
  wake(tasks, lane);
  flush(lane);
}

void Executor::cancel(TaskNode& task, const std::exception_ptr& cause, Lane& lane) {
  if (cause) failures.fail(task, cause);
  if (task.has(light)) return finish(task, lane);
  // Destroying the closure is user code, so it is left to a worker.
  task.flags |= cancelled | staged;
  offer(task, lane);
}

// A task that has to wait for something here comes back, and starts from the top.
void Executor::dispatch(TaskNode& task, Lane& lane) {
  if (task.has(commutes) && !task.has(excluding) && !exclusion_.acquire(task)) return;
  if (task.has(held)) {
    if (stage_on_host(task)) grant(task, lane);
    return;
  }
  if (!failures.admit(task)) return cancel(task, nullptr, lane);

  if (task.has(portable)) {
    const Devices::Choice choice = devices.choose(task);
    if (choice.driver != nullptr) return choice.driver->push(task);
    if (choice.error) return cancel(task, choice.error, lane);
  }
  if (!stage_on_host(task)) return;
  if (task.has(light)) {
    if (task.type->run != nullptr) task.type->run(task.closure(), task.operands);
    return finish(task, lane);
  }
  task.flags |= staged;
  offer(task, lane);
}

bool Executor::stage_on_host(TaskNode& task) {
  if (!task.has(coherent) || (!task.has(merges | discards) && is_on_host(task))) return true;

  thread_local std::vector<Use> uses;
  uses.clear();
  for (std::uint32_t i = 0; i < task.use_count; ++i) {
    const Use use = task.use(i);
    if (!is_private(use.mode)) uses.push_back(use);
    if (task.has(merges | discards) && use.node->privates)
      for (Node* copy : use.node->privates->of_devices()) uses.push_back({copy, Mode::update});
  }

  Coherence::Wait wait;
  {
    const std::lock_guard lock(coherence.mutex);
    if (task.has(discards)) {
      for (const Use& use : uses)
        if (const auto busy = coherence.discard(*use.node)) wait = busy;
    } else {
      wait = coherence.to_host(uses);
    }
  }
  if (wait) devices.driver(wait->device).park(task, *wait);
  return !wait;
}

bool Executor::mark_issued(TaskNode& task, Lane& lane) {
  if (task.has(excluding)) exclusion_.release(task, lane.ready);
  task.flags &= ~excluding;
  wake(advance(pool, task, Phase::issued), lane);
  return task.state.load(std::memory_order_relaxed).index() != 0;
}

void Executor::grant(TaskNode& task, Lane& lane) {
  // A copy, because a release can destroy the closure as soon as the state has changed.
  const auto hold = *static_cast<std::shared_ptr<Hold>*>(task.closure());
  hold->lacks_input = failures.lacks_input(task);
  if (!hold->lacks_input) failures.admit(task);
  auto waiting = Hold::State::waiting;
  if (!hold->state.compare_exchange_strong(waiting, Hold::State::granted)) end(task, lane);
  progress.count_finished(1);
  progress.signal.notify();
}

void Executor::release(Hold& hold) {
  if (hold.state.exchange(Hold::State::released) != Hold::State::granted) return;
  Lane lane;
  end(*hold.task, lane);
  flush(lane);
}

}  // namespace plait::detail
