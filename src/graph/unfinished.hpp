// Looking at the unfinished tasks from outside. Submitting side only: its lock keeps their slots,
// edges, names and nodes in place, even if they end meanwhile.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>

#include "graph/edges.hpp"

namespace plait::detail {

/// Reads a word that belongs to another thread, for a report that may be a moment out of date.
template <class Word>
[[gnu::noinline]] __attribute__((no_sanitize("thread"))) Word glimpse(const Word& word) {
  return *static_cast<const volatile Word*>(&word);
}

/// In submission order, until `visit` returns false.
template <class Visit>
void for_each_unfinished(const TaskPool& pool, Visit visit) {
  pool.for_each_recent(
      [&](const TaskNode& task) { return is_met(pool, task.ref()) || visit(task); });
}

inline std::span<const TaskRef> open_edges_of(const TaskNode& task) {
  return {task.edges(), task.open_edges.load(std::memory_order_relaxed)};
}

/// A task that this one is still waiting for.
inline std::optional<TaskRef> first_obstacle(const TaskPool& pool, const TaskNode& task) {
  for (const TaskRef edge : open_edges_of(task))
    if (!is_met(pool, edge)) return edge.at(Phase::done);
  return std::nullopt;
}

struct HeldUp {
  const TaskNode* task;
  TaskRef by;    ///< The task that it waits for itself. For a root, that is `no_task`.
  TaskRef root;  ///< Where that chain ends.
};

/// The tasks that `is_root` picks, and all that wait for one of those, in submission order.
template <class IsRoot>
std::map<TaskRef, HeldUp> trace_waits(const TaskPool& pool, IsRoot is_root) {
  std::map<TaskRef, HeldUp> found;
  TaskRef current = no_task;
  std::set<TaskRef> seen_early;
  const std::function<void(const TaskNode&)> examine = [&](const TaskNode& task) {
    if (is_root(task)) {
      found[task.ref()] = {&task, no_task, task.ref()};
      return;
    }
    for (const TaskRef edge : open_edges_of(task)) {
      const TaskRef before = edge.at(Phase::done);
      if (is_met(pool, edge)) continue;
      // The joins of a task that was lined up are younger than it.
      if (before > current && seen_early.insert(before).second) examine(pool.at(before.index()));
      const auto cause = found.find(before);
      if (cause == found.end()) continue;
      found[task.ref()] = {&task, cause->first, cause->second.root};
      return;
    }
  };
  for_each_unfinished(pool, [&](const TaskNode& task) {
    current = task.ref();
    if (!seen_early.contains(current)) examine(task);
    return true;
  });
  return found;
}

}  // namespace plait::detail
