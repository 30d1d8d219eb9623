#include "runtime/recorder.hpp"

namespace plait::detail {

TaskNode* join_group(Executor& executor, AccessOrder& order, Mode next, unsigned flags) {
  static constexpr TaskType join_type{.run = [](void*, void* const*) {}};
  order.prune(executor.pool.horizon());
  if (order.admits(next)) return nullptr;
  if (order.group().size() == 1) {
    order.collapse(order.group().front(), next);
    return nullptr;
  }
  TaskNode& join =
      record(executor, {.type = &join_type, .flags = flags, .behind = order.group()}, 0);
  order.collapse(join.ref().at(Phase::issued), next);
  return &join;
}

}  // namespace plait::detail
