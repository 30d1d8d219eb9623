// PLAIT_SEED: one task at a time, in an order that follows from the seed and the program alone.
//
// Every ready task with a kernel is kept here. The next one is chosen only when the last has ended
// and passed its successors on, and only while a thread of the program is blocked on something that
// has not happened yet. At those moments nothing else moves, so the set to choose from does not
// depend on timing.
//
// A program may also wait in ways that the runtime cannot see, and a task may wait for another. A
// thread ends such standstills, at the price of an order that depends on timing.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <set>
#include <tuple>
#include <vector>

#include "base/hardware.hpp"
#include "base/thread.hpp"
#include "graph/task_node.hpp"

namespace plait::detail {

class Executor;
struct Crew;
struct Lane;

class Shuffle {
 public:
  using Condition = std::function<bool()>;

  Shuffle(Executor& executor, std::uint64_t seed);
  Shuffle(const Shuffle&) = delete;
  Shuffle& operator=(const Shuffle&) = delete;
  ~Shuffle() { stop(); }
  void stop();

  /// The tasks that gather a gang must run side by side.
  static bool concerns(const TaskNode& task) {
    return !task.has(light | held | external) && !(task.has(internal) && task.has(crewed));
  }

  // `advance` follows these two, once the lane has nothing else left.
  void keep(TaskNode& task, Lane& lane);
  void note_end(const TaskNode& task, Lane& lane) const;
  void advance(Lane& lane);

  /// The worker for a task with private copies, since those belong to workers. May be null.
  [[nodiscard]] Crew* crew_for(const TaskNode& task) const;

  /// Tasks run until the condition holds. It is called from other threads. An empty one never does.
  void add_waiter(const Condition& is_over);
  void remove_waiter(const Condition& is_over);
  /// For a waiter: returns once no task has its turn, and none is ready or the condition holds.
  void await_rest(const Condition& is_over);
  /// Those that the program's tasks have had.
  [[nodiscard]] std::uint64_t program_turns() const { return program_turns_; }

  /// How long a task may run before the next starts beside it.
  void set_patience_with_task(Duration patience) {
    const std::lock_guard lock(mutex_);
    patience_with_task_ = patience;
  }

 private:
  using Entry = std::tuple<std::int64_t, std::uint64_t, TaskRef, TaskNode*>;

  [[nodiscard]] bool is_wanted() const;
  void watch();
  bool stands_still(std::unique_lock<std::mutex>& lock);

  Executor& executor_;
  const std::uint64_t seed_;
  std::atomic<TaskRef> turn_{no_task};
  std::atomic<std::uint64_t> program_turns_{0};
  std::atomic<bool> has_overlapped_{false};

  std::mutex mutex_;
  std::condition_variable changed_;
  std::set<Entry> ready_;
  std::vector<const Condition*> waiters_;
  std::uint64_t turns_ = 0;
  unsigned resting_ = 0;
  bool runs_freely_ = false;
  bool is_watching_ = false;
  bool has_warned_ = false;
  bool is_stopping_ = false;
  Duration patience_with_program_ = std::chrono::seconds(1);
  Duration patience_with_task_ = std::chrono::seconds(5);
  Thread thread_{"plait-shuffle", [this] { watch(); }};
};

}  // namespace plait::detail
