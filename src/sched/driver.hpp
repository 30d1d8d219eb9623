#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <exception>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "base/signal.hpp"
#include "base/thread.hpp"
#include "sched/executor.hpp"
#include "sched/queue_picker.hpp"

namespace plait::detail {

struct DeviceFacts {
  Place place;
  std::string name;
  std::string bus_id;
  Kind kind;
  bool automatic;  ///< It takes tasks that could go elsewhere too.
  std::size_t capacity;
  unsigned streams;  ///< Zero unless their number is fixed.

  /// A task with no kernel at all is a prefetch.
  [[nodiscard]] bool suits(const TaskType& type, const Place& wanted) const {
    if (wanted.backend != nullptr &&
        (wanted.backend != place.backend || (wanted.index >= 0 && wanted.index != place.index)))
      return false;
    if (wanted.stream >= static_cast<int>(streams)) return false;
    return (type.run == nullptr && type.devices.empty()) ||
           entry_for(type, *place.backend) != nullptr;
  }
};

/// The threads that feed one device.
///
/// They enqueue a task's copies and its kernel, and at once release the successors: coherence
/// orders those on the device. So they run ahead of the device, by a bounded number of tasks.
/// One thread is enough for bare launches. Library calls can take longer on the host than on the
/// device, and then more threads join in.
class Driver {
 public:
  Driver(Executor& executor, Site& site, DeviceFacts given);

  void stop();

  /// Takes a ready task.
  void push(TaskNode& task);
  /// Dispatches a task again once this device has reached the mark.
  void park(TaskNode& task, Mark until);

  [[nodiscard]] unsigned id() const { return id_; }
  /// It needs the lock of Coherence.
  [[nodiscard]] const Site& site() const { return site_; }
  [[nodiscard]] bool is_lost() const { return lost_.load(std::memory_order_acquire); }

  [[nodiscard]] bool is_idle() const { return backlog == 0 && parked_count_ == 0 && is_asleep_; }

  /// Why the device does not take a task with this much data.
  [[nodiscard]] std::exception_ptr refusal(std::size_t bytes) const;

  const DeviceFacts facts;
  std::atomic<std::int64_t> backlog{0};  ///< Predicted nanoseconds of the tasks not yet done.

 private:
  friend class Launcher;

  struct Launched {
    std::uint64_t ticket;
    TaskNode* task;
  };

  void lead();
  void assist();
  TaskNode* next_task();
  [[nodiscard]] bool is_awaited() const;
  [[nodiscard]] bool launches_are_slow() const;
  void call_assistants();
  /// Ends the tasks that the device has finished, and resumes parked ones. Returns whether any
  /// were.
  bool collect(Lane& lane);
  void complete(TaskNode& task, Lane& lane);
  void abandon();

  Executor& executor_;
  Site& site_;
  unsigned id_;
  Pacing pacing_;

  ReadyHeap ready_;
  Signal signal_;
  Signal assistants_signal_;
  std::atomic<std::size_t> in_flight_{0};
  std::atomic<std::size_t> parked_count_{0};
  std::atomic<Duration::rep> launch_time_{0};  ///< A running mean.
  std::atomic<bool> is_asleep_{false};  ///< The leader waits for a task, and for nothing else.
  std::atomic<bool> stopping_{false};
  std::atomic<bool> lost_{false};
  std::exception_ptr loss_;  ///< Set before `lost_`.

  /// One task at a time gets its memory, or two could evict each other's data without end.
  /// It is taken before the lock of Coherence.
  SpinLock reserving_;

  // Guarded by the lock of Coherence.
  QueuePicker queues_;
  std::array<std::deque<Launched>, queue_count> launched_;
  std::array<std::multimap<std::uint64_t, TaskNode*>, queue_count> parked_;  ///< By ticket.

  std::vector<Thread> assistants_;
  Thread leader_;
};

}  // namespace plait::detail
