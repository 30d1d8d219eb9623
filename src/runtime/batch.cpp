#include "runtime/batch.hpp"

#include <utility>

#include <plait/detail/closure.hpp>

#include "data/private_copies.hpp"
#include "graph/edges.hpp"
#include "sched/spread.hpp"

namespace plait::detail {
namespace {

constexpr TaskType no_closure;

void merge(void* had_value, void* const* operands) {
  static_cast<Node*>(operands[0])->privates->merge(*static_cast<bool*>(had_value));
}
constexpr TaskType merge_type = task_type_of<bool>(merge);

using SharedReducer = std::shared_ptr<const Reducer>;
void install(void* reducer, void* const* operands) {
  static_cast<Node*>(operands[0])->privates->set_reducer(*static_cast<SharedReducer*>(reducer));
}
constexpr TaskType install_type = task_type_of<SharedReducer>(install);

void watch(Executor& executor, TaskNode& task) {
  if (is_ready(executor.pool, task) || executor.inspection) return;
  const auto waiting = executor.progress.wait_for_one();
  executor.cpu.submitter.vacate();
  executor.cpu.submitter.note_waiting();
  // A worker on this CPU needs a yield, which is for the wait itself to weigh.
  if (has_worker(sched_getcpu(), executor.workers)) return;
  spin_until([&] { return is_ready(executor.pool, task); }, std::chrono::microseconds(4), false);
}

}  // namespace

void Batch::unlock_and_start() {
  Executor& executor = core_.executor;
  *last_ = nullptr;
  // Workers test the edges of ordinary tasks when they get to them. A task that must not wait
  // for a free worker to be seen is tested here, along with the tasks that lead up to it.
  TaskNode* rest = first_;
  while (rest != nullptr && !eager_) {
    TaskNode* const after = rest->next;
    if (!executor.cpu.inbox.push(rest)) break;
    rest = after;
  }

  const bool notify = rest != first_ && executor.cpu.sleep.solo() == nullptr;
  core_.submit_lock.unlock();
  if (notify) executor.cpu.sleep.notify_if_asked();
  if (watches_ && rest != nullptr && rest->next == nullptr) watch(executor, *rest);
  if (rest != nullptr) executor.start(TaskList(rest));
}

TaskNode& Batch::add_raw(const TaskSpec& spec) {
  std::size_t inferred = 0;
  bool has_turns = false;
  for (const Use& use : spec.uses) {
    inferred += use.node->order.most_edges();
    has_turns = has_turns || use.node->turns;
  }
  if (has_turns) [[unlikely]]
    return add_taking_turns(spec, inferred);
  return append(record(core_.executor, spec, inferred));
}

TaskNode& Batch::append(TaskNode& task) {
  *std::exchange(last_, &task.next) = &task;
  if (const Inspection& inspection = core_.executor.inspection) [[unlikely]] {
    task.flags |= inspection.seed && Shuffle::concerns(task) ? inspected | shuffled : inspected;
    eager_ = eager_ || inspection.seed;
    if (core_.seals) core_.seals->inspect(task);
  }
  eager_ = eager_ || task.has(prioritised | portable | held | blocking | crewed | takes_turns) ||
           (task.has(light) && (!task.has(internal) || task.has(coherent))) ||
           (task.has(external) && core_.executor.cpu.sleep.solo() == nullptr);
  return task;
}

TaskNode& Batch::add(TaskSpec spec) {
  if ((spec.flags & takes_turns) != 0) spec.stamp = core_.stamp;
  for (const auto& [node, mode] : spec.uses) {
    if (is_out_of_turn(spec, *node))
      merge_reduction(*node);
    else
      make_room(*node, mode);
    if (node->spill != nullptr && (spec.flags & light) == 0) spec.flags |= spills;
    // A later commuter may overtake this one, and take the data to a device.
    if ((node->managed && !is_private(mode)) || mode == Mode::commute) spec.flags |= coherent;
  }
  if ((spec.flags & portable) != 0) spec.flags |= coherent;
  if ((spec.flags & orders_only) != 0 || (spec.flags & (light | internal)) == light)
    spec.flags &= ~unsigned{coherent};
  TaskNode& task = add_raw(spec);
  if ((spec.flags & orders_only) == 0) note_effects(spec);
  return task;
}

void Batch::note_effects(const TaskSpec& spec) {
  const bool on_device = (spec.flags & portable) != 0;
  // Any other task might be skipped, and would then leave its data where it is.
  const bool surely_on_host = !on_device && (spec.flags & (internal | held | external)) != 0;
  for (const auto& [node, mode] : spec.uses) {
    node->quick_modes = 0;
    node->met_device = node->met_device || on_device;
    if (mode == Mode::scratch) continue;
    if (mode == Mode::write) node->value = Value::full;
    // If the tasks that may use a device did so, this one would bring their data back.
    if (!spec.either_side) {
      node->download_counted = false;
      if (changes_value(mode)) node->upload_counted = false;
    }
    if (mode != Mode::reduce) {
      node->managed = node->managed || on_device;
      node->away = !surely_on_host && (node->away || (on_device && changes_value(mode)));
    }
    if (node->registered && (node->managed || mode == Mode::reduce)) core_.unsettled.add(*node);
  }
}

void Batch::add_on_host(std::span<const Use> uses) {
  add({.type = &no_closure, .uses = uses, .flags = light | internal});
}

void Batch::make_room(Node& node, Mode mode) {
  if (mode != Mode::reduce) merge_reduction(node);
  if (node.order.admits(mode)) return;
  if (TaskNode* join = join_group(core_.executor, node.order, mode, light | internal))
    append(*join);
}

void Batch::merge_reduction(Node& node) {
  if (!node.order.is_group(Mode::reduce)) return;
  bool had_value = node.value != Value::none;
  const Use use{&node, Mode::update};
  const std::string name = node.name.empty() ? "merge" : "merge of " + node.name;
  add_raw({.type = &merge_type,
           .closure = &had_value,
           .uses = {&use, 1},
           .name = name,
           .flags = internal | merges | (node.met_device ? unsigned{coherent} : 0U)});
  node.value = Value::full;
  node.away = node.upload_counted = node.download_counted = false;
}

void Batch::install_reducer(Node& node, const std::shared_ptr<const Reducer>& reducer) {
  if (node.privates) {
    SharedReducer closure = reducer;
    const Use use{&node, Mode::update};
    add({.type = &install_type,
         .closure = &closure,
         .uses = {&use, 1},
         .flags = internal | orders_only});
  } else {
    node.privates = std::make_unique<PrivateCopies>(node, core_.config.cpu_workers, reducer);
  }
  node.reducer_in_use = reducer.get();
}

}  // namespace plait::detail
