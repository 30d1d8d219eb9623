// How tasks wait for each other.
//
// A task lists its predecessors, and nothing else records an edge, so submitting touches no other
// task. Whoever owns an unready task tests its edges, last first, and hangs it on the first one
// that is not met. The thread that advances that predecessor takes the task over and goes on
// testing. A finished predecessor thus costs one load, and there is no join counter.
//
// `hang` releases the task to `advance`, which acquires it. `advance` releases the predecessor's
// effects to every load that finds the edge met.
#pragma once

#include <atomic>

#include "graph/task_pool.hpp"

namespace plait::detail {

inline bool is_met(const TaskPool& pool, TaskRef edge) {
  return edge == no_task || pool.at(edge.index()).state.load(std::memory_order_acquire).meets(edge);
}

/// For the task's owner, which keeps it either way.
inline bool is_ready(const TaskPool& pool, TaskNode& task) {
  const TaskRef* const edges = task.edges();
  std::uint32_t open = task.open_edges.load(std::memory_order_relaxed);
  if (open == 0) return true;
  while (
      open > 0 &&
      pool.at(edges[open - 1].index()).state.load(std::memory_order_acquire).meets(edges[open - 1]))
    --open;
  task.open_edges.store(open, std::memory_order_relaxed);
  return open == 0;
}

/// Returns true if the task is ready. Otherwise it now belongs to one of its predecessors.
inline bool ready_or_hang(const TaskPool& pool, TaskNode& task) {
  const TaskRef* const edges = task.edges();
  for (std::uint32_t open = task.open_edges.load(std::memory_order_relaxed); open > 0; --open) {
    const TaskRef edge = edges[open - 1];
    auto& state = pool.at(edge.index()).state;
    TaskWord seen = state.load(std::memory_order_acquire);
    while (!seen.meets(edge)) {
      task.open_edges.store(open, std::memory_order_relaxed);
      task.next = seen.index() == 0 ? nullptr : &pool.at(seen.index());
      if (state.compare_exchange_weak(seen, {seen.generation(), task.index, seen.phase()},
                                      std::memory_order_acq_rel))
        return false;
    }
  }
  task.open_edges.store(0, std::memory_order_relaxed);
  return true;
}

/// Moves a task to a later phase, and returns the tasks that hung on it, latest first.
inline TaskList advance(const TaskPool& pool, TaskNode& task, Phase phase) {
  const TaskWord before =
      task.state.exchange({task.ref().generation(), 0, phase}, std::memory_order_acq_rel);
  return TaskList(before.index() == 0 ? nullptr : &pool.at(before.index()));
}

}  // namespace plait::detail
