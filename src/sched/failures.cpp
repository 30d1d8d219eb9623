#include "sched/failures.hpp"

#include <utility>

#include "sched/extras.hpp"

namespace plait::detail {
namespace {

std::uint64_t word_of(TaskRef task) { return task.bits() >> 8; }
std::uint64_t bit_of(TaskRef task) { return std::uint64_t{1} << task.index() % 64; }

std::string text_of(const std::exception_ptr& cause) {
  try {
    std::rethrow_exception(cause);
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "it threw something that is not a std::exception";
  }
}

std::string counted(std::uint64_t count, const char* one, const char* many) {
  return count == 0 ? "" : "; " + std::to_string(count) + (count == 1 ? one : many);
}

}  // namespace

void Failures::cancel(TaskRef task, TaskRef horizon) {
  const std::lock_guard lock(mutex_);
  cancelled_.erase(cancelled_.begin(), cancelled_.lower_bound(horizon));
  cancelled_.insert(task);
  any_cancelled_.store(true, std::memory_order_relaxed);
  any_.store(true, std::memory_order_relaxed);
}

bool Failures::lacks_input(const TaskNode& task) {
  for (std::uint32_t i = 0; i < task.use_count; ++i) {
    const auto [node, mode] = task.use(i);
    if (needs_value(mode) && node->poisoned.load(std::memory_order_relaxed)) return true;
  }
  return false;
}

bool Failures::must_skip(const TaskNode& task) {
  if (const GroupState* group = group_of(task); group != nullptr && group->cancelled) return true;
  if (!any() || task.has(orders_only)) return false;
  if (any_cancelled_.load(std::memory_order_relaxed)) {
    const std::lock_guard lock(mutex_);
    if (cancelled_.contains(task.ref())) return true;
  }
  if (lacks_input(task)) return true;
  for (std::uint32_t i = 0; i < task.explicit_edges; ++i)
    if (has_failed(task.edges()[i])) return true;
  return false;
}

bool Failures::examine(const TaskNode& task) {
  if (task.has(orders_only)) return true;
  if (!must_skip(task)) {
    for (std::uint32_t i = 0; any() && i < task.use_count; ++i)
      if (task.use(i).mode == Mode::write) forget(*task.use(i).node);
    return true;
  }
  const std::lock_guard lock(mutex_);
  any_.store(true, std::memory_order_relaxed);
  poison_outputs(task);
  if (task.has(internal)) return true;
  list(task.ref());
  ++skipped_;
  return false;
}

void Failures::poison(Node& node) {
  if (!node.poisoned.exchange(true, std::memory_order_relaxed)) poisoned_.insert(&node);
}

void Failures::poison_outputs(const TaskNode& task) {
  for (std::uint32_t i = 0; i < task.use_count; ++i)
    if (changes_value(task.use(i).mode)) poison(*task.use(i).node);
}

void Failures::forget(Node& node) {
  if (!node.poisoned.load(std::memory_order_relaxed)) return;
  const std::lock_guard lock(mutex_);
  node.poisoned.store(false, std::memory_order_relaxed);
  poisoned_.erase(&node);
}

void Failures::list(TaskRef task) { tasks_[word_of(task)] |= bit_of(task); }

bool Failures::has_failed(TaskRef task) {
  const std::lock_guard lock(mutex_);
  const auto found = tasks_.find(word_of(task));
  return found != tasks_.end() && (found->second & bit_of(task)) != 0;
}

void Failures::note(TaskRef order, std::string what, const std::exception_ptr& cause) {
  any_.store(true, std::memory_order_relaxed);
  if (is_told_ && !news_) news_.emplace(what + ": " + text_of(cause), cause);
  if (first_cause_ && first_ <= order) return;
  first_ = order;
  first_what_ = std::move(what);
  first_cause_ = cause;
}

void Failures::fail_in_flight(const TaskNode& task, const std::exception_ptr& cause) {
  const std::lock_guard lock(mutex_);
  try {
    std::rethrow_exception(cause);
  } catch (const StepFailure& step) {
    note(task.ref(), step.task + " failed", step.cause);
  } catch (...) {
    note(task.ref(), describe(task) + " failed", cause);
  }
  list(task.ref());
  ++failed_;
}

void Failures::fail(const TaskNode& task, const std::exception_ptr& cause) {
  fail_in_flight(task, cause);
  const std::lock_guard lock(mutex_);
  poison_outputs(task);
}

void Failures::lose(Node& node, const std::exception_ptr& cause, const char* what) {
  const std::lock_guard lock(mutex_);
  note(TaskRef(~std::uint64_t{0}), what, cause);
  poison(node);
}

void Failures::inherit(const TaskNode& task, const std::string& origin,
                       const std::exception_ptr& cause) {
  const std::lock_guard lock(mutex_);
  any_.store(true, std::memory_order_relaxed);
  // One failure can arrive many times. If it is a new one, its own rank reports it.
  if (cause && !is_told_) note(TaskRef(~std::uint64_t{0}), origin, cause);
  list(task.ref());
  poison_outputs(task);
}

std::optional<TaskError> Failures::summary() const {
  if (!first_cause_) return std::nullopt;
  return TaskError(
      first_what_ + ": " + text_of(first_cause_) +
          counted(failed_ == 0 ? 0 : failed_ - 1, " more task failed", " more tasks failed") +
          counted(skipped_, " dependent task was skipped", " dependent tasks were skipped"),
      first_cause_);
}

std::optional<TaskError> Failures::error() {
  if (!any()) return std::nullopt;
  const std::lock_guard lock(mutex_);
  return summary();
}

std::optional<TaskError> Failures::tell() {
  const std::lock_guard lock(mutex_);
  is_told_ = first_cause_ != nullptr;
  news_.reset();
  return summary();
}

std::optional<TaskError> Failures::take(Report report) {
  if (!any()) return std::nullopt;
  const std::lock_guard lock(mutex_);
  auto result = report == Report::news && is_told_ ? news_ : summary();
  for (Node* node : poisoned_) {
    node->poisoned.store(false, std::memory_order_relaxed);
    // The program can see what is left in its own memory, but not in the runtime's.
    if (node->registered) continue;
    node->value = Value::none;
    node->quick_modes = 0;
  }
  poisoned_.clear();
  tasks_.clear();
  cancelled_.clear();
  any_cancelled_.store(false, std::memory_order_relaxed);
  first_cause_ = nullptr;
  failed_ = skipped_ = 0;
  is_told_ = false;
  news_.reset();
  any_.store(false, std::memory_order_relaxed);
  return result;
}

}  // namespace plait::detail
