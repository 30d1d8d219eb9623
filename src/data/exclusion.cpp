#include "data/exclusion.hpp"

#include <mutex>

#include "data/node.hpp"

namespace plait::detail {
namespace {

template <class Visit>
void for_each_commuted(const TaskNode& task, Visit visit) {
  for (std::uint32_t i = 0; i < task.use_count; ++i)
    if (task.use(i).mode == Mode::commute) visit(*task.use(i).node);
}

bool take_or_queue(TaskNode& task) {
  Node* taken = nullptr;
  for_each_commuted(task, [&](Node& node) {
    if (node.excluded) taken = &node;
  });
  if (taken != nullptr) {
    taken->commuters.push(task);
    return false;
  }
  for_each_commuted(task, [](Node& node) { node.excluded = true; });
  task.flags |= excluding;
  return true;
}

}  // namespace

bool Exclusion::acquire(TaskNode& task) {
  const std::lock_guard guard(lock_);
  return take_or_queue(task);
}

void Exclusion::release(const TaskNode& task, TaskList& granted) {
  const std::lock_guard guard(lock_);
  for_each_commuted(task, [](Node& node) { node.excluded = false; });
  for_each_commuted(task, [&](Node& node) {
    while (!node.excluded && !node.commuters.empty()) {
      TaskNode& waiter = *node.commuters.pop();
      if (take_or_queue(waiter)) granted.push(waiter);
    }
  });
}

}  // namespace plait::detail
