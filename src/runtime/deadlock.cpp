#include "runtime/deadlock.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "data/node.hpp"
#include "graph/edges.hpp"

namespace plait::detail {
namespace {

struct Stuck {
  const TaskNode* task;
  const Hold* behind;
};

/// The tasks that the scoped accesses of these threads hold up, in submission order.
std::map<TaskRef, Stuck> stuck_tasks(const TaskPool& pool,
                                     std::span<const std::shared_ptr<Hold>> scoped,
                                     const std::vector<const Blocked*>& threads) {
  std::map<TaskRef, Stuck> stuck;
  for (const auto& hold : scoped)
    if (std::any_of(threads.begin(), threads.end(),
                    [&](const Blocked* blocked) { return blocked->thread == hold->thread; }))
      stuck[hold->ref] = {nullptr, hold.get()};

  pool.for_each_recent([&](const TaskNode& task) {
    for (const TaskRef edge :
         std::span(task.edges(), task.open_edges.load(std::memory_order_relaxed))) {
      const auto cause = stuck.find(edge.at(Phase::done));
      if (cause == stuck.end()) continue;
      stuck[task.ref()] = {&task, cause->second.behind};
      break;
    }
    return true;
  });
  std::erase_if(stuck, [](const auto& entry) {
    return entry.second.task == nullptr || entry.second.task->type == &join_of_holds;
  });
  return stuck;
}

std::string report(const std::map<TaskRef, Stuck>& stuck, const Blocked& self) {
  const auto cause = [&](const Hold& hold) {
    return " waits for the scoped access to " + describe(*hold.node) + " that " +
           (hold.thread == self.thread ? "this thread" : "another waiting thread") + " holds";
  };
  const Stuck& own = self.target == nullptr ? stuck.begin()->second : stuck.at(self.target->ref);
  std::string text = std::string("deadlock: ") + self.call + cause(*own.behind);

  constexpr std::size_t most_listed = 10;
  std::size_t count = 0;
  for (const auto& [ref, entry] : stuck)
    if (entry.task->number != 0 && ++count <= most_listed)
      text += "\n  " + describe(*entry.task) + cause(*entry.behind);
  if (count > most_listed) text += "\n  and " + std::to_string(count - most_listed) + " more tasks";
  return text;
}

}  // namespace

std::string find_deadlock(const TaskPool& pool, std::span<const std::shared_ptr<Hold>> scoped,
                          std::span<const Blocked* const> blocked, const Blocked& self) {
  // Assume that no blocked thread can go on, and strike off those for which that does not follow.
  std::vector<const Blocked*> threads(blocked.begin(), blocked.end());
  while (std::find(threads.begin(), threads.end(), &self) != threads.end()) {
    const auto stuck = stuck_tasks(pool, scoped, threads);
    const auto can_go_on = [&](const Blocked* thread) {
      return thread->target == nullptr ? stuck.empty() : !stuck.contains(thread->target->ref);
    };
    if (std::erase_if(threads, can_go_on) == 0) return report(stuck, self);
  }
  return {};
}

}  // namespace plait::detail
