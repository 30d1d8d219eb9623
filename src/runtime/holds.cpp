// Access by the program that is tied to no scope and no thread.
#include "runtime/holds.hpp"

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

bool nothing_in_the_way(Batch& batch, Use use, bool in_turn) {
  Node& node = *use.node;
  Core& core = batch.core();
  make_usable(batch, node, use.mode == Mode::read ? Level::read : Level::write);
  batch.merge_reduction(node);
  bool is_free = true;
  if (in_turn || !node.turns) for_each_in_the_way(core, use, [&](TaskRef) { is_free = false; });
  if (node.turns) {
    for (const auto& [task, writes] : node.turns->ahead)
      if ((writes || use.mode != Mode::read) && !is_met(core.executor.pool, task)) return false;
    is_free = is_free && core.executor.exclusion.is_free(use);
  }
  // A thread of the runtime cannot wait for a download, since it may be the one to see it end.
  if (!is_free || !node.away || !core.executor.is_own_thread()) return is_free;
  batch.add_on_host({{&node, Mode::read}});
  return false;
}

std::shared_ptr<Hold> add_request(Batch& batch, Use use) {
  const unsigned flags = prepare_uses(batch, {&use, 1}, [] { return "the program"; });
  auto hold = record_hold(batch, {&use, 1}, {}, flags);
  update_quick_modes(*use.node);
  return hold;
}

}  // namespace

std::shared_ptr<Hold> record_hold(Batch& batch, std::span<const Use> uses,
                                  std::span<const Task> after, unsigned flags) {
  auto hold = std::make_shared<Hold>();
  auto closure = hold;
  const TaskSpec spec{
      .type = &hold_type, .closure = &closure, .uses = uses, .flags = held | flags, .after = after};
  hold->task = (flags & excluding) != 0 ? &batch.add_intruder(spec) : &batch.add(spec);
  ++batch.core().executor.open_holds;
  batch.watch_last(true);
  hold->ref = hold->task->ref();
  if (!uses.empty()) hold->node = uses.front().node;
  return hold;
}

std::shared_ptr<Hold> request_if_free(Core& core, Use use) {
  Batch batch(core);
  if (!nothing_in_the_way(batch, {use.node, plain(use.mode)}, !is_out_of_turn(use.mode)))
    return nullptr;
  return add_request(batch, use);
}

std::shared_ptr<Hold> Waits::request(Use use, OnGrant on_grant, bool is_awaited) {
  Batch batch(core_);
  auto hold = add_request(batch, use);
  batch.watch_last(is_awaited);
  hold->on_grant = std::move(on_grant);
  return hold;
}

bool Waits::is_free(Use use, bool in_turn) {
  Batch batch(core_);
  return nothing_in_the_way(batch, use, in_turn);
}

std::shared_ptr<Hold> Waits::downgrade(Hold& hold) {
  std::shared_ptr<Hold> reading;
  {
    Batch batch(core_);
    const Use use{hold.node, Mode::read};
    reading = record_hold(batch, {&use, 1}, {}, excluding);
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
    hold = record_hold(batch, {&use, 1}, unfinished);
  }
  await(hold, "waiting for a handle");
  core_.executor.release(*hold);
}

}  // namespace plait::detail
