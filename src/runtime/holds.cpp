// Access by the program that is tied to no scope and no thread.
#include <algorithm>

#include "graph/edges.hpp"
#include "runtime/partitions.hpp"
#include "runtime/submit.hpp"

namespace plait::detail {
namespace {

/// Visits the unfinished tasks that an access in turn would have to wait for.
template <class Visit>
void for_each_in_the_way(const Core& core, Use use, Visit visit) {
  const auto unless_done = [&](TaskRef task) {
    if (task != no_task && !is_met(core.executor.pool, task.at(Phase::done)))
      visit(task.at(Phase::done));
  };
  const AccessOrder& order = use.node->order;
  unless_done(order.writer());
  if (use.mode != Mode::read || !order.is_group(Mode::read))
    for (const TaskRef member : order.group()) unless_done(member);
}

}  // namespace

std::shared_ptr<Hold> Waits::request(Use use, OnGrant on_grant) {
  Batch batch(core_);
  const unsigned flags = prepare_uses(batch, {&use, 1}, [] { return "the program"; });
  auto hold = add_hold(batch, {&use, 1}, {}, flags);
  hold->on_grant = std::move(on_grant);
  update_quick_modes(*use.node);
  return hold;
}

bool Waits::is_free(Use use, bool in_turn) {
  Node& node = *use.node;
  Batch batch(core_);
  make_usable(batch, node, use.mode == Mode::read ? Level::read : Level::write);
  batch.merge_reduction(node);
  bool is_free = true;
  if (in_turn || !node.turns) for_each_in_the_way(core_, use, [&](TaskRef) { is_free = false; });
  if (node.turns) {
    for (const auto& [task, writes] : node.turns->ahead)
      if ((writes || use.mode != Mode::read) && !is_met(core_.executor.pool, task)) return false;
    is_free = is_free && core_.executor.exclusion.is_free(use);
  }
  // A thread of the runtime cannot wait for a download, since it may be the one to see it end.
  if (!is_free || !node.away || !core_.executor.is_own_thread()) return is_free;
  batch.add_on_host({{&node, Mode::read}});
  return false;
}

std::shared_ptr<Hold> Waits::downgrade(Hold& hold) {
  std::shared_ptr<Hold> reading;
  {
    Batch batch(core_);
    const Use use{hold.node, Mode::read};
    reading = add_hold(batch, {&use, 1}, {}, excluding);
  }
  core_.executor.release(hold);
  return reading;
}

void Waits::finish(Node& node, Mode mode) {
  std::shared_ptr<Hold> hold;
  {
    Batch batch(core_);
    std::vector<Task> unfinished;
    const auto note = [&](TaskRef task) { unfinished.push_back({task.bits(), core_.id}); };
    for_each_below(node, [&](Node& below) {
      for_each_in_the_way(core_, {&below, Mode::write}, note);
      if (!below.turns) return;
      for (const TaskRef stray : below.turns->strays)
        if (!is_met(core_.executor.pool, stray)) note(stray);
    });
    if (unfinished.empty() && !node.managed && !node.order.is_group(Mode::reduce) &&
        usable_level(node) == Level::write)
      return;
    make_usable(batch, node, Level::write);
    const Use use{&node, mode};
    hold = add_hold(batch, {&use, 1}, unfinished);
  }
  await(hold, "waiting for a handle");
  core_.executor.release(*hold);
}

}  // namespace plait::detail
