#include "runtime/recorder.hpp"

namespace plait::detail {

constinit const TaskType join_type{.run = [](void*, void* const*) {}};

TaskRef* trace_submission(Executor& executor, const TaskNode& task, TaskRef* end) {
  const TaskPool& pool = executor.pool;
  TaskRef* const first = task.edges();
  executor.tracer->submitted(task, {pool.generation(), task.index, Phase::done}, {first, end});
  EdgeWriter kept{first + task.explicit_edges, pool.horizon(), no_task};
  for (const TaskRef edge : std::span(kept.end, end)) kept.add(edge);
  return kept.end;
}

TaskNode* join_group(Executor& executor, AccessOrder& order, Mode next, unsigned flags) {
  order.prune(edge_horizon(executor));
  if (order.admits(next)) return nullptr;
  if (order.group().size() == 1) {
    order.collapse(order.group().front(), next);
    return nullptr;
  }
  // The group may have holds, and a wait for all tasks does not wait for their release.
  const bool is_like_hold =
      order.is_group(next) && executor.open_holds.load(std::memory_order_relaxed) != 0;
  TaskNode& join = record(executor,
                          {.type = is_like_hold ? &join_of_holds : &join_type,
                           .flags = is_like_hold ? light | internal : flags,
                           .behind = order.group()},
                          0);
  if (is_like_hold) executor.progress.count_finished(1);
  order.collapse(join.ref().at(Phase::issued), next);
  return &join;
}

}  // namespace plait::detail
