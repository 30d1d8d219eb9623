// The way of a task with flags, from ready to ended.
#include <algorithm>
#include <memory>
#include <mutex>
#include <system_error>

#include "data/private_copies.hpp"
#include "data/spill.hpp"
#include "data/switches.hpp"
#include "sched/driver.hpp"
#include "sched/executor.hpp"

namespace plait::detail {
namespace {

/// Whether the host's copies are known to be fit for the task, without taking a lock.
bool is_on_host(const TaskNode& task) {
  for (std::uint32_t i = 0; i < task.use_count; ++i) {
    const auto [node, mode] = task.use(i);
    const Level needed = mode == Mode::read ? Level::read : Level::write;
    if (!is_private(mode) && node->on_host.load(std::memory_order_acquire) < needed) return false;
  }
  return true;
}

/// Since a task was admitted, it may have been cancelled, or a device may have lost its input.
bool may_start(Failures& failures, const TaskNode& task) {
  return (task.has(committed) && !Failures::lacks_input(task)) || failures.admit(task);
}

void touch_spilled(const TaskNode& task) {
  if (!task.has(spills)) return;
  for (std::uint32_t i = 0; i < task.use_count; ++i)
    if (const auto [node, mode] = task.use(i); node->spill != nullptr && !is_private(mode))
      node->spill->touch(*node);
}

}  // namespace

void Executor::cancel(TaskNode& task, const std::exception_ptr& cause, Lane& lane) {
  if (task.has(portable)) Placement::forgo(task);
  // A prefetch that cannot be done is no loss.
  if (cause && !task.has(internal)) failures.fail(task, cause);
  if (task.has(light)) return finish(task, lane);
  // Destroying the closure is user code, so it is left to a worker.
  task.flags |= cancelled | staged;
  offer(task, lane);
}

// A task that has to wait for something here comes back, and starts from the top.
void Executor::dispatch(TaskNode& task, Lane& lane) {
  if (pause.keeps(task)) return;
  if (task.has(shuffled)) return shuffle->keep(task, lane);
  if (exclusion.is_early(task)) exclusion.adopt(task);
  if (task.has(commutes) && !task.has(excluding) && !exclusion.acquire(task)) return;
  if (task.has(held)) {
    if (stage_on_host(task, lane)) grant(task, lane);
    return;
  }
  if (task.has(external)) {
    if (!stage_on_host(task, lane)) return;
    touch_spilled(task);
    cpu.poller()->start(task);
    lane.posted = true;
    return;
  }
  if (!failures.admit(task)) return cancel(task, nullptr, lane);

  if (task.has(portable)) {
    const Placement::Choice choice = placement.choose(task);
    if (choice.driver != nullptr) return choice.driver->push(task);
    if (choice.error) return cancel(task, choice.error, lane);
    task.flags &= ~portable;
  }
  if (!stage_on_host(task, lane)) return;
  if (task.has(light))
    return may_start(failures, task) ? finish(task, lane) : cancel(task, nullptr, lane);
  task.flags |= staged;
  if (Crew* const crew = shuffle ? shuffle->crew_for(task) : nullptr)
    return cpu.crews.push(*crew, task);
  if (!task.has(blocking)) return offer(task, lane);
  try {
    io_.push(task);
  } catch (const std::system_error&) {
    cancel(task, std::current_exception(), lane);
  }
}

bool Executor::stage_on_host(TaskNode& task, Lane& lane) {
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
  try {
    const std::lock_guard lock(coherence.lock);
    if (task.has(discards)) {
      for (const Use& use : uses)
        if (const auto busy = coherence.discard(*use.node)) wait = busy;
    } else if (task.type == &device_switch) {
      wait = switch_on_device(coherence, uses);
    } else {
      wait = coherence.to_host(uses);
    }
  } catch (const UnpackFailure& failure) {
    failures.lose(*failure.node, failure.cause);
    lane.ready.push(task);
    return false;
  }
  if (wait)
    devices.driver(wait->device).park(task, *wait);
  else if (std::any_of(uses.begin(), uses.end(),
                       [](const Use& use) { return use.mode == Mode::write; }))
    task.flags |= committed;
  return !wait;
}

void Executor::run_staged(TaskNode& task, Lane& lane) {
  if (lane.worker != nullptr && &task == &cpu.invitation) return team_.help(lane);
  if (task.has(cancelled) || !may_start(failures, task)) return conclude(task, false, {}, lane);

  Clock::time_point start;
  bool succeeded = true;
  try {
    touch_spilled(task);
    call_hook(task, &Attachments::prologue);
    if (task.has(teamwork) && lane.worker != nullptr &&
        (!task.has(inspected) || task.has(recorded)))
      return team_.lead(task, lane);
    void* const* views = views_for(lane.worker == nullptr ? 0 : lane.worker->id, task);
    if (is_timed(task)) start = Clock::now();
    const TracedRun traced(tracer, task);
    if (task.type->run != nullptr && task.has(inspected))
      inspection.run(task, views);
    else if (task.type->run != nullptr)
      task.type->run(task.closure(), views);
  } catch (...) {
    failures.fail(task, std::current_exception());
    succeeded = false;
  }
  conclude(task, succeeded, start, lane);
}

void Executor::conclude(TaskNode& task, bool succeeded, Clock::time_point start, Lane& lane) {
  if (task.has(extended)) {
    const Extras& extras = extras_of(task);
    if (succeeded && extras.is_trial)
      extras.model->on[cpu_kind].add(Clock::now() - start, extras.size);
    placement.unbook(task, nullptr);
    try {
      if (succeeded) call_hook(task, &Attachments::epilogue);
    } catch (...) {
      failures.fail(task, std::current_exception());
    }
  }
  finish(task, lane);
}

void Executor::grant(TaskNode& task, Lane& lane) {
  // A copy, because a release can destroy the closure as soon as the state has changed.
  const auto hold = *static_cast<std::shared_ptr<Hold>*>(task.closure());
  hold->lacks_input = failures.must_skip(task);
  if (!hold->lacks_input) failures.admit(task);
  touch_spilled(task);
  if (hold->on_grant) std::exchange(hold->on_grant, nullptr)(hold);
  auto waiting = Hold::State::waiting;
  if (!hold->state.compare_exchange_strong(waiting, Hold::State::granted)) end_held(task, lane);
  progress.count_finished(1);
  progress.report_one();
}

void Executor::release(Hold& hold) {
  if (hold.state.exchange(Hold::State::released) != Hold::State::granted) return;
  Lane lane;
  end_held(*hold.task, lane);
  flush(lane);
}

}  // namespace plait::detail
