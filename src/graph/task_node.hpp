#pragma once

#include <array>
#include <atomic>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <plait/access.hpp>
#include <plait/detail/task_type.hpp>

namespace plait::detail {

/// A task on a device is `issued` once it is enqueued there; a CPU task goes straight to `done`.
enum class Phase : std::uint64_t { pending, issued, done };

/// A generation, a slot index and a phase in one word. As a reference it names the task that had
/// the slot in that generation, and the phase to wait for. As a task's state it holds the task's
/// generation, the index of its first waiter, and its phase. Zero refers to no task.
class TaskWord {
 public:
  static constexpr unsigned index_bits = 26;

  TaskWord() = default;
  explicit constexpr TaskWord(std::uint64_t bits) : bits_(bits) {}
  constexpr TaskWord(std::uint64_t generation, std::uint32_t index, Phase phase)
      : bits_(generation << (index_bits + 2) | std::uint64_t{index} << 2 |
              static_cast<std::uint64_t>(phase)) {}

  [[nodiscard]] std::uint64_t bits() const { return bits_; }
  [[nodiscard]] std::uint64_t generation() const { return bits_ >> (index_bits + 2); }
  [[nodiscard]] std::uint32_t index() const { return (bits_ >> 2) % (1U << index_bits); }
  [[nodiscard]] Phase phase() const { return static_cast<Phase>(bits_ % 4); }
  [[nodiscard]] TaskWord at(Phase phase) const { return {generation(), index(), phase}; }

  /// Whether this state meets a reference to its slot.
  [[nodiscard]] bool meets(TaskWord reference) const {
    return generation() != reference.generation() || phase() >= reference.phase();
  }

  /// References order as their tasks were submitted.
  auto operator<=>(const TaskWord& other) const { return bits_ <=> other.bits_; }
  bool operator==(const TaskWord&) const = default;

 private:
  std::uint64_t bits_;
};

using TaskRef = TaskWord;
inline constexpr TaskRef no_task{0};

/// A task with no flag needs nothing but its edges and a CPU worker.
enum TaskFlag : std::uint32_t {
  coherent = 1 << 0,      ///< Some of its data may have copies on devices.
  privates = 1 << 1,      ///< It has a reduce or scratch access.
  commutes = 1 << 2,      ///< It has a commute access, or takes turns.
  prioritised = 1 << 3,   ///< Its priority is not zero.
  portable = 1 << 4,      ///< It may run on a device.
  light = 1 << 5,         ///< It runs no user code, so whichever thread makes it ready ends it.
  internal = 1 << 6,      ///< The runtime added it. It passes failures on, but is never skipped.
  orders_only = 1 << 7,   ///< Its accesses order it, and mean nothing else.
  held = 1 << 8,          ///< It stands for the program's own access; the closure is a Hold.
  merges = 1 << 9,        ///< It merges the private copies of its operand.
  discards = 1 << 10,     ///< Its operands are about to be freed.
  extended = 1 << 11,     ///< Extras lie before its closure.
  teamwork = 1 << 12,     ///< On the CPU, many workers can run it together.
  recorded = 1 << 13,     ///< Its closure is a Segment.
  blocking = 1 << 14,     ///< It runs on an I/O thread.
  spills = 1 << 15,       ///< Some of its data lives in the spill file.
  external = 1 << 20,     ///< The poller carries it out.
  crewed = 1 << 24,       ///< On the CPU, only its place's crew may run it.
  attended = 1 << 25,     ///< Its Attendant has a say in its end.
  withheld = 1 << 26,     ///< On a device too, its successors wait until it is done.
  takes_turns = 1 << 27,  ///< One of its nodes has accesses out of turn.
  inspected = 1 << 28,    ///< PLAIT_CHECK or PLAIT_SEED is on.
  // These record how far the task has come.
  shuffled = 1 << 29,   ///< It is yet to get its turn from the Shuffle.
  excluding = 1 << 16,  ///< It has the data that it commutes on to itself.
  staged = 1 << 17,     ///< It needs only a thread to run on now.
  committed = 1 << 18,  ///< Old values have been dropped for it, so it cannot be cancelled.
  cancelled = 1 << 19,  ///< Its kernel will not run.
};

/// One cache line per task. The rest lies in one run of memory around `operands`:
///
///     extras, closure | operands | modes, name, padding | explicit edges, inferred edges
///
/// After submission one thread at a time owns the task. Others read only `state`, `open_edges`
/// and what never changes.
struct alignas(64) TaskNode {
  std::atomic<TaskWord> state{no_task};
  const TaskType* type = nullptr;
  void** operands = nullptr;  ///< One per access; each points to a host view.
  TaskNode* next = nullptr;   ///< For whichever list the task is waiting in.
  std::uint32_t index = 0;
  std::uint32_t use_count = 0;
  std::atomic<std::uint32_t> open_edges{0};  ///< The edges from here on are known to be met.
  std::uint32_t explicit_edges = 0;
  std::uint32_t number = 0;  ///< Counts the program's submissions, for messages.
  std::int32_t priority = 0;
  std::uint32_t flags = 0;
  std::uint16_t name_size = 0;

  static std::size_t label_bytes(std::size_t uses, std::size_t name) {
    return (uses + name + 7) / 8 * 8;
  }

  /// A thread that looks ahead in a queue does not own the task: a thief may have run it, and the
  /// slot may be being filled again. So these two are atomic.
  void set_operands(void** first) {
    std::atomic_ref(operands).store(first, std::memory_order_relaxed);
  }
  void prefetch_operands() {
    __builtin_prefetch(std::atomic_ref(operands).load(std::memory_order_relaxed));
  }

  [[nodiscard]] bool has(unsigned flag) const { return (flags & flag) != 0; }
  [[nodiscard]] void* closure() const {
    return reinterpret_cast<std::byte*>(operands) - type->size;
  }
  [[nodiscard]] Mode* modes() const { return reinterpret_cast<Mode*>(operands + use_count); }
  [[nodiscard]] char* name() const { return reinterpret_cast<char*>(modes() + use_count); }
  [[nodiscard]] TaskRef* edges() const {
    return reinterpret_cast<TaskRef*>(modes() + label_bytes(use_count, name_size));
  }
  [[nodiscard]] Use use(std::size_t i) const {
    return {static_cast<Node*>(operands[i]), modes()[i]};
  }
  [[nodiscard]] TaskRef ref() const {
    return {state.load(std::memory_order_relaxed).generation(), index, Phase::done};
  }
};
static_assert(sizeof(TaskNode) == 64);

/// Lies before the closure of a task in the lineup, whose slot is not written.
struct LinedUp {
  [[nodiscard]] std::byte* closure() { return reinterpret_cast<std::byte*>(this + 1); }

  const TaskType* type;
  std::uint32_t index : TaskWord::index_bits;
  std::uint32_t flags : 32 - TaskWord::index_bits;
  std::uint16_t use_count;
  std::uint16_t name_size;
};

/// The slots of one chunk. Workers read a task's line only for a message, so it lies apart, in
/// memory that stays with the submitter's core.
struct TaskSlots {
  static constexpr std::uint32_t count = 128;

  std::array<TaskNode, count> tasks;
  std::array<Origin, count> origins;
};

inline Origin& origin_of(const TaskNode& task) {
  const std::uint32_t slot = task.index % TaskSlots::count;
  return reinterpret_cast<TaskSlots*>(const_cast<TaskNode*>(&task) - slot)->origins[slot];
}

/// Such as " (solver.cpp:41)", or nothing. It is safe even if the line's library has been unloaded.
std::string describe(Origin origin);

inline std::string describe_task(std::string_view name, std::uint32_t number, Origin origin = {}) {
  return (name.empty() ? "task #" + std::to_string(number) : "task '" + std::string(name) + "'") +
         describe(origin);
}

inline std::string describe(const TaskNode& task) {
  return describe_task({task.name(), task.name_size}, task.number, origin_of(task));
}

/// What a trace or a profiler calls a task: its name, else its line.
inline std::string label_of(std::string_view name, Origin origin) {
  if (!name.empty()) return std::string(name);
  if (origin.file == nullptr) return "unnamed";
  const std::string_view path = origin.file;
  return std::string(path.substr(path.rfind('/') + 1)) + ':' + std::to_string(origin.line);
}

/// A last-in, first-out list through `TaskNode::next`.
class TaskList {
 public:
  TaskList() = default;
  explicit TaskList(TaskNode* first) : first_(first) {}

  [[nodiscard]] bool empty() const { return first_ == nullptr; }
  void push(TaskNode& task) {
    task.next = first_;
    first_ = &task;
  }
  TaskNode* pop() {
    TaskNode* task = first_;
    if (task != nullptr) first_ = task->next;
    return task;
  }

 private:
  TaskNode* first_ = nullptr;
};

/// The same, first in and first out.
class TaskQueue {
 public:
  [[nodiscard]] bool empty() const { return first_ == nullptr; }
  [[nodiscard]] TaskNode& front() const { return *first_; }
  void push(TaskNode& task) {
    task.next = nullptr;
    (empty() ? first_ : last_->next) = &task;
    last_ = &task;
  }
  TaskNode& pop() {
    TaskNode& task = *first_;
    first_ = task.next;
    return task;
  }

 private:
  TaskNode* first_ = nullptr;
  TaskNode* last_ = nullptr;
};

}  // namespace plait::detail
