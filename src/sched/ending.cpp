// Ends tasks, and passes on what that leaves in a lane.
#include "sched/ending.hpp"

#include <utility>

#include "check/checker.hpp"

namespace plait::detail {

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

bool Executor::mark_issued(TaskNode& task, Lane& lane) {
  if (task.has(excluding)) exclusion.release(task, lane.ready);
  task.flags &= ~excluding;
  wake(advance(pool, task, Phase::issued), lane);
  return task.state.load(std::memory_order_relaxed).index() != 0;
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

}  // namespace plait::detail
