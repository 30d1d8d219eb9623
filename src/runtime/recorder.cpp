#include "runtime/recorder.hpp"

#include <array>

#include "graph/edges.hpp"

namespace plait::detail {

TaskNode* join_group(Executor& executor, AccessOrder& order, Mode next, unsigned flags) {
  static constexpr TaskType join_type{.run = [](void*, void* const*) {}};
  order.prune(executor.pool.horizon());
  if (order.admits(next)) return nullptr;
  if (order.group().size() == 1) {
    order.collapse(order.group().front(), next);
    return nullptr;
  }
  // A scoped read stays out of the join, which a wait for all tasks would otherwise wait for.
  const auto group = order.group();
  std::array<TaskRef, AccessOrder::capacity> members{};
  std::size_t kept = 0;
  std::size_t joined = members.size();
  const bool has_holds =
      order.is_group(next) && executor.open_holds.load(std::memory_order_relaxed) != 0;
  for (const TaskRef member : group) {
    const bool stays = has_holds && kept + 2 < group.size() && !is_met(executor.pool, member) &&
                       executor.pool.at(member.index()).type == &hold_type;
    members[stays ? kept++ : --joined] = member;
  }
  TaskNode& join =
      record(executor,
             {.type = &join_type, .flags = flags, .behind = std::span(members).subspan(joined)}, 0);
  order.collapse(join.ref().at(Phase::issued), next, std::span(members).first(kept));
  return &join;
}

}  // namespace plait::detail
