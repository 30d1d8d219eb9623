// The submitting side of accesses out of turn. The protocol is in data/turns.hpp.
#include <algorithm>

#include "data/switches.hpp"
#include "graph/unfinished.hpp"
#include "runtime/batch.hpp"

namespace plait::detail {
namespace {

/// A switch on a device may change where a value is that it only reads.
bool disturbs(const TaskNode& task, Mode mode) {
  return mode != Mode::read || task.type == &device_switch;
}

/// Lists the unfinished tasks on the node that may have started, and the runtime's own.
void find_ahead(const TaskPool& pool, Node& node) {
  const auto met = [&](TaskRef edge) { return is_met(pool, edge); };
  pool.for_each_recent([&](const TaskNode& task) {
    const TaskRef ref = task.ref().at(Phase::issued);
    if (met(ref)) return true;
    const bool is_own = task.number == 0 && task.type != &hold_type;
    for (std::uint32_t i = 0; i < task.use_count; ++i) {
      if (task.operands[i] != &node) continue;
      const bool writes = disturbs(task, task.modes()[i]);
      if ((is_own && writes) || !first_obstacle(pool, task))
        node.turns->ahead.push_back({ref, writes});
    }
    return true;
  });
}

void note_stray(const TaskPool& pool, Turns& turns, TaskRef task) {
  auto& strays = turns.strays;
  if (strays.size() == strays.capacity()) {
    std::erase_if(strays, [&](TaskRef stray) { return is_met(pool, stray); });
    strays.reserve(2 * strays.size());
  }
  strays.push_back(task);
}

}  // namespace

void Batch::skip_turn(Node& node) {
  if (!node.turns) {
    Executor& executor = core_.executor;
    const TaskPool& pool = executor.pool;
    const auto met = [&](TaskRef task) { return is_met(pool, task); };
    const auto group = node.order.group();
    const bool has_tasks =
        !met(node.order.writer()) || !std::all_of(group.begin(), group.end(), met);
    auto turns = std::make_unique<Turns>();
    turns->since = pool.next_ref();
    executor.exclusion.install(node, std::move(turns), has_tasks);
    node.quick_modes = 0;
    if (has_tasks) find_ahead(pool, node);
  }
  node.turns->stamp = core_.stamp;
}

TaskNode& Batch::add_taking_turns(TaskSpec spec, std::size_t inferred) {
  const TaskPool& pool = core_.executor.pool;
  std::vector<TaskRef> behind(spec.behind.begin(), spec.behind.end());
  for (const auto& [node, mode] : spec.uses) {
    Turns* const turns = node->turns.get();
    if (turns == nullptr) continue;
    std::erase_if(turns->ahead, [&](const Turns::Ahead& one) { return is_met(pool, one.task); });
    if ((spec.flags & discards) != 0)
      behind.insert(behind.end(), turns->strays.begin(), turns->strays.end());
    if (!is_out_of_turn(spec, *node)) continue;
    for (const auto& [task, writes] : turns->ahead)
      if (writes || mode != Mode::read) behind.push_back(task);
  }
  spec.behind = behind;
  spec.flags |= flags_for_turns(spec.flags);
  TaskNode& task = record(core_.executor, spec, inferred);

  for (const auto& [node, mode] : spec.uses) {
    if (is_out_of_turn(spec, *node))
      note_stray(pool, *node->turns, task.ref());
    else if (node->turns && task.has(internal) && disturbs(task, mode))
      node->turns->ahead.push_back({task.ref().at(Phase::issued), true});
  }
  return append(task);
}

TaskNode& Batch::add_intruder(TaskSpec spec) {
  Node& node = *spec.uses.front().node;
  spec.stamp = ++core_.stamp;
  skip_turn(node);
  spec.flags |= flags_for_turns(spec.flags);
  TaskNode& task = record(core_.executor, spec, 0);
  core_.executor.exclusion.intrude(task);
  note_stray(core_.executor.pool, *node.turns, task.ref());
  return append(task);
}

}  // namespace plait::detail
