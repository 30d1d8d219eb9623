#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <span>
#include <string_view>

#include <plait/config.hpp>

#include "sched/extras.hpp"
#include "sched/forecast.hpp"
#include "sched/outlook.hpp"

namespace plait::detail {

class Driver;
class Executor;

/// Decides where a task with a device implementation runs.
class Placement {
 public:
  Placement(Executor& executor, const Config& config);

  Outlook outlook;

  /// Before the submit lock, since it can start devices. Returns false if no device can ever take
  /// a task that the CPU may.
  bool has_devices_for(const TaskType& type);

  /// Submitting side. Fills in `extras`, and returns the task's flags: without `portable` if the
  /// CPU wins whatever the state of things, so that the task pays for no further decision.
  unsigned foresee(const TaskType& type, std::string_view kernel, std::size_t items,
                   std::span<const Use> uses, bool uses_all_workers, Extras& extras);

  struct Choice {
    Driver* driver = nullptr;            ///< Null for the CPU.
    std::exception_ptr error = nullptr;  ///< Set if it can run nowhere.
  };
  /// For a ready task.
  Choice choose(const TaskNode& task);

  /// For a task that is skipped.
  static void forgo(const TaskNode& task) { leaves_unplaced(task); }

  /// For a task that has ended, or that leaves the place where it was booked.
  void unbook(const TaskNode& task, Driver* driver);

 private:
  /// Stops counting the task as work to come. Returns whether it was counted.
  static bool leaves_unplaced(const TaskNode& task);
  void consider_starting(const TaskNode& task);
  const Driver* list_options(const TaskNode& task, Options& options);
  void predict(const TaskNode& task, Options& options);
  std::size_t ask_policy(const TaskNode& task, const Options& options) const;

  Executor& executor_;
  const Config& config_;
  alignas(apart) std::atomic<std::int64_t> cpu_backlog_{0};

  // Submitting side.
  alignas(apart) unsigned shortcuts_ = 0;
};

}  // namespace plait::detail
