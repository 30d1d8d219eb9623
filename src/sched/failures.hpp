#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include <plait/error.hpp>

#include "base/hardware.hpp"
#include "data/node.hpp"
#include "graph/task_node.hpp"

namespace plait::detail {

/// Thrown through a segment, so that the error names the recorded task.
struct StepFailure {
  std::string task;
  std::exception_ptr cause;
};

/// What has failed since the program last heard of it, and what follows from that.
///
/// A failed task poisons the data that it changes. A task that needs poisoned data, or that was
/// told to come after a failed task, is skipped and counts as failed in turn. A cancelled task is
/// skipped in the same way, but is no error.
class Failures {
 public:
  /// The news leave out what `tell` has returned.
  enum class Report : std::uint8_t { all, news };

  /// While this is false, nothing else here needs to be called for a task that succeeds.
  [[nodiscard]] bool any() const { return any_.load(std::memory_order_relaxed); }

  /// Decides whether a ready task runs.
  bool admit(const TaskNode& task) { return (!any() && !task.has(extended)) || examine(task); }
  /// The same question, without consequences.
  [[nodiscard]] bool must_skip(const TaskNode& task);
  [[nodiscard]] static bool lacks_input(const TaskNode& task);

  /// Tasks below the horizon have finished.
  void cancel(TaskRef task, TaskRef horizon);

  /// The task threw, or cannot run.
  void fail(const TaskNode& task, const std::exception_ptr& cause);
  /// The task was on a device that failed. Its operands may be gone by now.
  void fail_in_flight(const TaskNode& task, const std::exception_ptr& cause);
  /// The node's value was on a device that failed, or is spoilt in another way.
  void lose(Node& node, const std::exception_ptr& cause, const char* what = "data was lost");

  /// The task was to bring the result of one that failed at `origin`, or without a cause, of one
  /// that was cancelled there.
  void inherit(const TaskNode& task, const std::string& origin, const std::exception_ptr& cause);

  [[nodiscard]] bool has_failed(TaskRef task);

  /// Before a node is freed.
  void forget(Node& node);

  [[nodiscard]] std::optional<TaskError> error();
  /// The same, for an error that is about to be thrown to the program.
  [[nodiscard]] std::optional<TaskError> tell();

  /// Only with no task left.
  [[nodiscard]] const std::unordered_set<Node*>& poisoned() const { return poisoned_; }

  /// Returns the error, and starts afresh. Only from the submitting side, with no task left.
  std::optional<TaskError> take(Report report);

 private:
  bool examine(const TaskNode& task);
  void poison_outputs(const TaskNode& task);
  void poison(Node& node);
  void list(TaskRef task);
  void note(TaskRef order, std::string what, const std::exception_ptr& cause);
  [[nodiscard]] std::optional<TaskError> summary() const;

  alignas(apart) std::atomic<bool> any_{false};
  alignas(apart) std::mutex mutex_;
  TaskRef first_ = no_task;
  std::string first_what_;
  std::exception_ptr first_cause_;
  std::uint64_t failed_ = 0;
  std::uint64_t skipped_ = 0;
  bool is_told_ = false;
  std::optional<TaskError> news_;  ///< The first failure since the program was last told.
  std::unordered_set<Node*> poisoned_;
  std::set<TaskRef> cancelled_;
  std::atomic<bool> any_cancelled_{false};
  /// A bit for each failed or skipped task, since there can be millions.
  std::unordered_map<std::uint64_t, std::uint64_t> tasks_;
};

}  // namespace plait::detail
