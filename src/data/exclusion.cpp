#include "data/exclusion.hpp"

#include <mutex>

#include "data/node.hpp"

namespace plait::detail {
namespace {

bool is_guarded(Use use) {
  return use.mode == Mode::commute || (use.node->turns && !is_private(use.mode));
}

bool is_taken(Use use) {
  const Node& node = *use.node;
  return node.excluded || (use.mode != Mode::read && node.turns && node.turns->readers != 0);
}

/// Such an access may or may not have gone through here, so it is written down when it does.
bool is_early_use(const TaskNode& task, Use use) {
  return use.mode != Mode::commute && task.ref() < use.node->turns->since;
}

template <class Visit>
void for_each_guarded(const TaskNode& task, Visit visit) {
  for (std::uint32_t i = 0; i < task.use_count; ++i)
    if (is_guarded(task.use(i))) visit(task.use(i));
}

void take(TaskNode& task) {
  for_each_guarded(task, [&](Use use) {
    if (is_early_use(task, use)) use.node->turns->early_holders.insert(&task);
    if (use.mode == Mode::read)
      ++use.node->turns->readers;
    else
      use.node->excluded = true;
  });
  task.flags |= excluding;
}

/// One of the task's nodes that another has, if there is one.
Node* obstacle(const TaskNode& task, const Node* preferred = nullptr) {
  Node* taken = nullptr;
  for_each_guarded(task, [&](Use use) {
    if (is_taken(use) && (taken == nullptr || use.node == preferred)) taken = use.node;
  });
  return taken;
}

}  // namespace

bool Exclusion::acquire(TaskNode& task) {
  const std::lock_guard guard(lock_);
  Node* const taken = obstacle(task);
  if (taken == nullptr)
    take(task);
  else
    taken->contenders.push(task);
  return taken == nullptr;
}

void Exclusion::release(const TaskNode& task, TaskList& granted) {
  const std::lock_guard guard(lock_);
  for_each_guarded(task, [&](Use use) {
    if (is_early_use(task, use) && use.node->turns->early_holders.extract(&task).empty()) return;
    if (use.mode == Mode::read)
      --use.node->turns->readers;
    else
      use.node->excluded = false;
  });
  for_each_guarded(task, [&](Use use) {
    for (TaskQueue& queue = use.node->contenders; !queue.empty();) {
      Node* const taken = obstacle(queue.front(), use.node);
      if (taken == use.node) break;
      TaskNode& waiter = queue.pop();
      if (taken != nullptr) {
        taken->contenders.push(waiter);
      } else {
        take(waiter);
        granted.push(waiter);
      }
    }
  });
}

void Exclusion::intrude(TaskNode& task) {
  const std::lock_guard guard(lock_);
  take(task);
}

bool Exclusion::is_free(Use use) {
  const std::lock_guard guard(lock_);
  return !is_taken(use);
}

void Exclusion::install(Node& node, std::unique_ptr<Turns> turns, bool has_tasks) {
  const std::lock_guard guard(lock_);
  node.turns = std::move(turns);
  if (has_tasks) early_below_.exchange(node.turns->since.bits());
}

void Exclusion::adopt(TaskNode& task) {
  if (task.has(excluding | staged)) return;
  const std::lock_guard guard(lock_);
  for (std::uint32_t i = 0; i < task.use_count; ++i)
    if (task.use(i).node->turns) task.flags |= flags_for_turns(task.flags);
}

}  // namespace plait::detail
