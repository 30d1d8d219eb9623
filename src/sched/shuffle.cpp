#include "sched/shuffle.hpp"

#include <algorithm>
#include <cstdio>

#include "base/mixing.hpp"
#include "sched/executor.hpp"

namespace plait::detail {
namespace {

// Patience is counted in naps, so that a process which was stopped has not used it up.
constexpr int naps_of_patience = 10;
// So that a task which keeps submitting itself cannot starve the one that it polls for.
constexpr std::uint64_t turns_until_oldest = 1024;
constexpr Duration least_patience = std::chrono::milliseconds(1);

}  // namespace

Shuffle::Shuffle(Executor& executor, std::uint64_t seed) : executor_(executor), seed_(seed) {}

void Shuffle::stop() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void Shuffle::keep(TaskNode& task, Lane& lane) {
  // The runtime's own tasks come first: whether there is one can depend on timing.
  const std::int64_t urgency = task.number == 0 ? INT64_MIN : -std::int64_t{task.priority};
  lane.shuffles = lane.queued = true;
  const std::lock_guard lock(mutex_);
  ready_.emplace(urgency, stir(seed_, task.number), task.ref(), &task);
  if (!is_watching_) changed_.notify_all();
}

void Shuffle::note_end(const TaskNode& task, Lane& lane) const {
  if (task.ref() != turn_.load()) return;
  lane.turn = task.ref();
  lane.shuffles = lane.queued = true;
}

bool Shuffle::is_wanted() const {
  return runs_freely_ || std::ranges::any_of(waiters_, [](const Condition* is_over) {
           return !*is_over || !(*is_over)();
         });
}

void Shuffle::advance(Lane& lane) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(lane.turn, no_task) == turn_.load()) turn_ = no_task;
  if (turn_.load() != no_task) return;
  if (ready_.empty()) runs_freely_ = false;
  const bool goes_on = !ready_.empty() && is_wanted();
  if (resting_ != 0 && (!goes_on || runs_freely_ || waiters_.size() > 1)) changed_.notify_all();
  if (goes_on) {
    auto next = ready_.begin();
    if (std::get<TaskNode*>(*next)->number != 0 && ++program_turns_ % turns_until_oldest == 0)
      next = std::ranges::min_element(ready_, {},
                                      [](const Entry& entry) { return std::get<TaskRef>(entry); });
    TaskNode& task = *std::get<TaskNode*>(*next);
    ready_.erase(next);
    task.flags &= ~unsigned{shuffled};
    turn_ = task.ref();
    ++turns_;
    lane.ready.push(task);
  }
}

Crew* Shuffle::crew_for(const TaskNode& task) const {
  // A task that was overtaken may be keeping just that worker.
  if (has_overlapped_ || !task.has(privates) || task.has(crewed)) return nullptr;
  const auto worker = static_cast<unsigned>(stir(~seed_, task.number) % executor_.workers.size());
  return &executor_.cpu.crews.with({worker});
}

void Shuffle::add_waiter(const Condition& is_over) {
  {
    const std::lock_guard lock(mutex_);
    waiters_.push_back(&is_over);
  }
  Lane lane;
  lane.shuffles = true;
  executor_.flush(lane);
}

void Shuffle::remove_waiter(const Condition& is_over) {
  const std::lock_guard lock(mutex_);
  std::erase(waiters_, &is_over);
}

void Shuffle::await_rest(const Condition& is_over) {
  std::unique_lock lock(mutex_);
  ++resting_;
  changed_.notify_all();
  changed_.wait(lock, [&] {
    return is_over() ? turn_.load() == no_task || is_wanted()
                     : turn_.load() == no_task && ready_.empty();
  });
  --resting_;
}

/// Returns true once no turn has begun or ended for too long. A program that goes on submitting
/// gets ten times as long.
bool Shuffle::stands_still(std::unique_lock<std::mutex>& lock) {
  const Progress& progress = executor_.progress;
  const std::uint64_t turns = turns_;
  const TaskRef turn = turn_.load();
  Duration& patience = turn == no_task ? patience_with_program_ : patience_with_task_;
  std::uint64_t unfinished = progress.unfinished();
  for (int naps = 0, quiet = 0; quiet < naps_of_patience && naps < 10 * naps_of_patience; ++naps) {
    changed_.wait_for(lock, patience / naps_of_patience, [&] { return is_stopping_; });
    if (is_stopping_ || turns_ != turns || turn_.load() != turn) return false;
    const std::uint64_t before = std::exchange(unfinished, progress.unfinished());
    quiet = turn == no_task && before != unfinished ? 0 : quiet + 1;
  }
  if (ready_.empty() && resting_ == 0) return false;
  patience = std::max(patience / 2, least_patience);
  return true;
}

void Shuffle::watch() {
  executor_.adopt_thread();
  std::unique_lock lock(mutex_);
  while (!is_stopping_) {
    is_watching_ = !ready_.empty() || (resting_ != 0 && turn_.load() != no_task);
    if (!is_watching_) {
      changed_.wait(lock);
      continue;
    }
    if (!stands_still(lock)) continue;
    const bool overlaps = turn_.exchange(no_task) != no_task;
    if (overlaps)
      has_overlapped_ = true;
    else
      runs_freely_ = true;
    if (!std::exchange(has_warned_, true))
      std::fprintf(stderr, "plait: PLAIT_SEED: %s, so the order may differ from run to run\n",
                   overlaps ? "a task has run for seconds, and others start beside it"
                            : "tasks start although the program is not waiting for them");
    lock.unlock();
    Lane lane;
    lane.shuffles = true;
    executor_.flush(lane);
    lock.lock();
  }
}

}  // namespace plait::detail
