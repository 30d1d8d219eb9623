#include "runtime/stall_report.hpp"

#include "graph/unfinished.hpp"
#include "runtime/deadlock.hpp"

namespace plait::detail {
namespace {

bool shows(const TaskNode& task, unsigned flag) { return (glimpse(task.flags) & flag) != 0; }

/// For a task that waits for no other.
std::string state_of(const Executor& executor, const TaskNode& task) {
  if (shows(task, external))
    return task.type->awaits != nullptr ? "waits for " + task.type->awaits(task.closure())
                                        : "waits for another rank";
  if (task.state.load(std::memory_order_relaxed).phase() == Phase::issued)
    return "is enqueued on a device, and has not ended there";
  const bool may_run = (glimpse(task.flags) & ~unsigned{attended}) == 0 || shows(task, staged);
  if (may_run && !shows(task, blocking) && !executor.cpu.is_idle())
    for (const Worker& worker : executor.workers)
      if (glimpse(worker.running) == &task)
        return "is running on CPU worker " + std::to_string(&worker - executor.workers.data());
  if (may_run && shows(task, blocking)) return "is running on an I/O thread";
  if (shows(task, attended) && (!shows(task, portable) || executor.is_idle()))
    return "has run, but a dependency of its end is not released";
  if (executor.pause.is_on()) return "is ready, but the runtime is paused";
  if (shows(task, shuffled)) return "is ready, and waits for its turn under PLAIT_SEED";
  if (shows(task, commutes) && !shows(task, excluding))
    return "waits for data that a commuting task or the program has to itself";
  if (shows(task, portable)) return "is with a device, or waits for room or data there";
  if (shows(task, coherent) && !shows(task, staged)) return "waits for a copy from a device";
  return shows(task, crewed) ? "is ready, and waits for a worker that it is tied to"
                             : "is ready, and waits for a free worker";
}

bool is_gate(const TaskNode& task) {
  return task.use_count == 0 && shows(task, light) && shows(task, internal);
}

std::string name_of(const TaskNode& task) {
  if (task.number == 0 && task.name_size == 0) return "a task of the runtime";
  if (task.number != 0 || task.use_count == 0) return describe(task);
  return describe(task) + " of " + describe(*task.use(0).node);
}

std::string common_data(const TaskNode& task, const TaskNode& before) {
  for (std::uint32_t i = 0; i < task.use_count; ++i)
    for (std::uint32_t j = 0; j < before.use_count; ++j)
      if (const Use a = task.use(i), b = before.use(j);
          a.node == b.node && (changes_value(a.mode) || changes_value(b.mode)))
        return ", because of " + describe(*a.node);
  return {};
}

}  // namespace

bool is_anything_running(const Executor& executor) {
  bool is_running = !executor.is_idle();
  for_each_unfinished(executor.pool, [&](const TaskNode& task) {
    is_running = is_running || (shows(task, blocking) && shows(task, staged));
    return !is_running;
  });
  return is_running;
}

std::string report_stall(const Executor& executor, const GateNames& gates) {
  const TaskPool& pool = executor.pool;
  const auto found =
      trace_waits(pool, [&](const TaskNode& task) { return !first_obstacle(pool, task); });
  const auto obstacle = [&](const HeldUp& entry) -> std::string {
    // The runtime's joins and switches only pass a wait on.
    const HeldUp* cause = &found.at(entry.by);
    while (cause->by != no_task && cause->task->number == 0) cause = &found.at(cause->by);
    const TaskNode& before = *cause->task;
    if (shows(before, held) && before.use_count != 0)
      return "the access to " + describe(*before.use(0).node) + " that the program holds";
    if (const auto gate = gates.find(before.ref()); gate != gates.end()) return gate->second;
    if (is_gate(before)) return "a gate that has not been opened";
    return name_of(before) + common_data(*entry.task, before);
  };

  // Tasks that are only queued must not crowd out those that keep the workers.
  Listing active;
  Listing ready;
  Listing waiting;
  for (const auto& item : found) {
    const auto& entry = item.second;
    const TaskNode& task = *entry.task;
    if (entry.by == no_task) {
      if (shows(task, held) || is_gate(task)) continue;
      const std::string state = state_of(executor, task);
      (state.starts_with("is ready") ? ready : active).add([&] {
        return name_of(task) + " " + state;
      });
    } else if (task.number != 0) {
      waiting.add([&] { return describe(task) + " waits for " + obstacle(entry); });
    } else if (shows(task, held) && task.use_count != 0) {
      waiting.add([&] {
        return "the program's access to " + describe(*task.use(0).node) + " waits for " +
               obstacle(entry);
      });
    }
  }
  return active.text() + ready.text() + waiting.text();
}

}  // namespace plait::detail
