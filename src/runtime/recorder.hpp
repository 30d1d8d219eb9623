#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <new>
#include <span>
#include <string_view>
#include <utility>

#include <plait/task.hpp>

#include "sched/executor.hpp"

namespace plait::detail {

/// A task as it goes into the graph.
struct TaskSpec {
  const TaskType* type;
  void* closure = nullptr;
  std::span<const Use> uses = {};
  std::string_view name = {};
  Origin origin = {};
  unsigned flags = 0;
  std::uint32_t number = 0;
  int priority = 0;
  bool either_side = false;              ///< It has a device implementation that it may use.
  Extras* extras = nullptr;              ///< Moved from, if the flags say `extended`.
  std::span<const Task> after = {};      ///< These must be done,
  std::span<const TaskRef> behind = {};  ///< and these at least issued.
  std::uint64_t stamp = 0;  ///< If it has accesses out of turn: as in their nodes' Turns.
};

inline bool is_out_of_turn(const TaskSpec& spec, const Node& node) {
  return spec.stamp != 0 && node.turns && node.turns->stamp == spec.stamp;
}

inline constexpr std::size_t longest_name = std::numeric_limits<std::uint16_t>::max();

inline std::uint16_t name_size_of(const TaskSpec& spec) {
  return static_cast<std::uint16_t>(std::min(spec.name.size(), longest_name));
}

/// Edges to tasks below this are left out. A trace needs them all.
inline TaskRef edge_horizon(const Executor& executor) {
  return executor.tracer == nullptr ? executor.pool.horizon() : TaskRef(1, 0, Phase::pending);
}

/// Reports a new task, and then drops the edges that only the trace needs. Returns their new end.
[[gnu::noinline]] TaskRef* trace_submission(Executor& executor, const TaskNode& task, TaskRef* end);

/// Where a task's closure and edges lie.
struct Payload {
  std::byte* closure;
  TaskRef* edges;
};

/// Writes the next task's closure, operands, name and line, and leaves room for `prefix` bytes
/// before the closure and for some edges. If it throws, nothing has changed.
[[gnu::always_inline]] inline Payload write_payload(TaskPool& pool, const TaskSpec& spec,
                                                    std::size_t prefix, std::size_t edges) {
  const TaskType& type = *spec.type;
  const std::size_t count = spec.uses.size();
  const std::size_t name_size = name_size_of(spec);
  const std::size_t label = TaskNode::label_bytes(count, name_size);
  const std::size_t bytes =
      prefix + type.alignment + type.size + count * sizeof(void*) + label + edges * sizeof(TaskRef);
  if (!pool.fits(bytes)) [[unlikely]]
    pool.open_chunk(bytes);

  std::byte* closure = pool.next_payload() + prefix;
  closure += -reinterpret_cast<std::uintptr_t>(closure) & (type.alignment - 1);
  if (type.move != nullptr) type.move(closure, spec.closure);

  auto* const operands = reinterpret_cast<void**>(closure + type.size);
  auto* const modes = reinterpret_cast<Mode*>(operands + count);
  for (std::size_t i = 0; i < count; ++i) {
    operands[i] = spec.uses[i].node;
    modes[i] = spec.uses[i].mode;
  }
  if (name_size != 0) std::memcpy(modes + count, spec.name.data(), name_size);
  pool.next_origin() = spec.origin;
  return {closure, reinterpret_cast<TaskRef*>(modes + label)};
}

/// Fills in all but the edges and the state.
inline void write_slot(TaskNode& task, const TaskSpec& spec, std::byte* closure,
                       std::size_t use_count, std::uint16_t name_size) {
  task.set_operands(reinterpret_cast<void**>(closure + spec.type->size));
  task.type = spec.type;
  task.use_count = static_cast<std::uint32_t>(use_count);
  task.explicit_edges = static_cast<std::uint32_t>(spec.after.size());
  task.number = spec.number;
  task.priority = spec.priority;
  task.flags = spec.flags;
  task.name_size = name_size;
}

/// From here on, references to the task find it unfinished.
inline void publish(TaskNode& task, std::uint64_t generation, std::ptrdiff_t edges) {
  task.open_edges.store(static_cast<std::uint32_t>(edges), std::memory_order_relaxed);
  // A release, so that a stale reference to this slot also sees what its old task did.
  task.state.store({generation, 0, Phase::pending}, std::memory_order_release);
}

/// Writes a task into the pool and infers its edges. Each handle's order must admit its use, and
/// `inferred` is the sum of their `most_edges`. If it throws, nothing has changed.
/// It reads no memory that workers write.
[[gnu::always_inline]] inline TaskNode& record(Executor& executor, const TaskSpec& spec,
                                               std::size_t inferred) {
  TaskPool& pool = executor.pool;
  const std::size_t extras = (spec.flags & extended) != 0 ? sizeof(Extras) : 0;
  const auto [closure, first_edge] =
      write_payload(pool, spec, extras, inferred + spec.after.size() + spec.behind.size());
  if (extras != 0) ::new (closure - extras) Extras(std::move(*spec.extras));
  TaskNode& task = pool.next_slot();
  write_slot(task, spec, closure, spec.uses.size(), name_size_of(spec));

  const std::uint64_t generation = pool.generation();
  EdgeWriter edges{first_edge, edge_horizon(executor), {generation, task.index, Phase::issued}};
  // Explicit edges stay even if they are met, because a failure travels along them.
  for (const Task& before : spec.after)
    *edges.end++ = before.id == 0 ? TaskRef(0, task.index, Phase::done) : TaskRef(before.id);
  for (const TaskRef before : spec.behind) edges.add(before);
  for (const auto [node, mode] : spec.uses)
    if (!is_out_of_turn(spec, *node)) node->order.add(mode, edges);
  if (executor.tracer != nullptr) [[unlikely]]
    edges.end = trace_submission(executor, task, edges.end);
  publish(task, generation, edges.end - first_edge);
  pool.commit(edges.end);
  // Workers had the slots last, too.
  prefetch_for_write(reinterpret_cast<std::byte*>(&task) + 9 * sizeof(TaskNode));
  executor.progress.count_submitted();
  return task;
}

/// A task that only stands for those that it comes after.
extern const TaskType join_type;

/// Makes room in a handle's order for an access that it does not admit. Returns the task that
/// joins the group, if it needs one.
TaskNode* join_group(Executor& executor, AccessOrder& order, Mode next, unsigned flags);

}  // namespace plait::detail
