// The steps of ending a task that are compiled into a worker's loop.
#pragma once

#include <utility>

#include "graph/edges.hpp"
#include "sched/executor.hpp"

namespace plait::detail {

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

}  // namespace plait::detail
