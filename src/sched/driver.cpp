#include "sched/driver.hpp"

#include <pthread.h>

#include <algorithm>
#include <utility>

#include "data/private_copies.hpp"

namespace plait::detail {
namespace {

using std::chrono::microseconds;

// Far enough for uploads to run ahead of their kernels, near enough for priorities to matter.
constexpr std::size_t look_ahead = 512;
// In a chain of kernels, only one in this many is followed by an event.
constexpr std::uint64_t longest_unrecorded = 64;

constexpr Duration spin_time = microseconds(200);
constexpr Duration longest_nap = microseconds(1000);

}  // namespace

Driver::Driver(Executor& executor, Site& site, const Backend& backend, std::string name)
    : executor_(executor),
      site_(site),
      backend_(backend),
      name_(std::move(name)),
      capacity_(site.memory.capacity()),
      thread_([this] { drive(); }) {}

void Driver::stop() {
  stopping_.store(true);
  signal_.notify();
  if (thread_.joinable()) thread_.join();
}

void Driver::push(TaskNode& task) {
  load_.fetch_add(1, std::memory_order_relaxed);
  ready_.push(task);
  signal_.notify();
}

void Driver::park(TaskNode& task, Mark until) {
  {
    const std::lock_guard guard(parked_lock_);
    parked_.push_back({&task, until});
  }
  signal_.notify();
}

std::exception_ptr Driver::refusal(std::size_t bytes) const {
  if (is_lost()) return loss_;
  return std::make_exception_ptr(Error("its data needs " + std::to_string(bytes) + " bytes, but " +
                                       name_ + " has room for " + std::to_string(capacity_)));
}

void Driver::drive() {
  executor_.adopt_thread();
  pthread_setname_np(pthread_self(), "plait-device");
  auto last_active = Clock::now();
  while (true) {
    const std::uint32_t epoch = signal_.epoch();
    if (stopping_.load()) return;
    std::uint64_t issued = 0;
    while (issued < longest_unrecorded && in_flight_ < look_ahead) {
      TaskNode* const task = ready_.pop();
      if (task == nullptr) break;
      ++issued;
      issue(*task);
      executor_.pass_on(lane_);
      if (Clock::now() - last_active > spin_time) break;
    }
    const bool collected = collect(ready_.top() == ReadyHeap::Top::none);
    const auto now = Clock::now();
    if (issued != 0 || collected || signal_.epoch() != epoch) {
      last_active = now;
    } else if (now - last_active < spin_time) {
      static_cast<void>(signal_.spin(epoch, microseconds(1)));
    } else {
      // The device cannot wake this thread, so it naps: longer the longer the kernels take.
      signal_.sleep(
          epoch, waiting_ == 0 ? Signal::forever : std::min((now - last_active) / 16, longest_nap));
    }
  }
}

/// Continues the queue of a predecessor if nothing has followed it there, which needs no event.
Queue Driver::choose_queue(const TaskNode& task) const {
  const Timeline& timeline = site_.timeline;
  const Queue first = task.priority > 0 ? first_urgent_queue : first_compute_queue;
  const Queue end = task.priority > 0 ? queue_count : first_urgent_queue;

  Queue inherited = end;
  for (std::uint32_t i = 0; i < task.use_count; ++i) {
    const auto [node, mode] = task.use(i);
    const Replica* replica = is_private(mode) ? nullptr : Coherence::replica(*node, site_.id);
    if (replica == nullptr) continue;
    const auto [ticket, device, queue] = replica->written;
    if (queue < first || queue >= end || ticket != timeline.issued(queue)) continue;
    if (changes_value(mode)) return queue;
    inherited = queue;
  }
  if (inherited != end) return inherited;

  const auto backlog = [&](Queue queue) {
    return timeline.issued(queue) - timeline.finished(queue);
  };
  Queue shortest = first;
  for (Queue queue = first + 1; queue < end; ++queue)
    if (backlog(queue) < backlog(shortest)) shortest = queue;
  return shortest;
}

/// Whether the task in hand replaces every mark of the queue's last task. Then nothing can come to
/// wait for that one alone, and it needs no event.
bool Driver::supersedes(Queue queue) const {
  const auto& last = last_uses_[queue];
  return last.size() <= 16 && std::all_of(last.begin(), last.end(), [&](const Use& before) {
           return std::any_of(uses_.begin(), uses_.end(), [&](const Use& now) {
             return now.node == before.node &&
                    (changes_value(now.mode) || !changes_value(before.mode));
           });
         });
}

void Driver::issue(TaskNode& task) {
  std::unique_lock lock(executor_.coherence.mutex);
  const Queue queue = choose_queue(task);
  uses_.clear();
  for (std::uint32_t i = 0; i < task.use_count; ++i) uses_.push_back(task.use(i));

  if (task.has(privates)) {
    lock.unlock();  // Starting a copy runs the user's code.
    try {
      for (auto& [node, mode] : uses_) {
        if (!is_private(mode)) continue;
        node = &node->privates->for_queue(site_.id, queue);
        mode = mode == Mode::reduce ? Mode::update : Mode::write;
      }
    } catch (...) {
      load_.fetch_sub(1, std::memory_order_relaxed);
      return executor_.cancel(task, std::current_exception(), lane_);
    }
    lock.lock();
  }
  if (prepare(task, queue, lock))
    launch(task, queue, lock);
  else
    load_.fetch_sub(1, std::memory_order_relaxed);
}

/// Returns false, without the lock, if the task has gone elsewhere.
bool Driver::prepare(TaskNode& task, Queue queue, std::unique_lock<std::mutex>& lock) {
  Coherence& coherence = executor_.coherence;
  for (;;) {
    // A device that failed since the task was placed may have taken its input along.
    if (is_lost() || executor_.failures.lacks_input(task)) {
      lock.unlock();
      lane_.ready.push(task);
      return false;
    }
    if (const auto wait = coherence.gather(uses_, site_)) {
      lock.unlock();
      executor_.devices.driver(wait->device).park(task, *wait);
      return false;
    }
    const auto no_room = coherence.reserve(uses_, site_);
    if (!no_room) break;
    const bool failed = site_.timeline.failure() != nullptr;
    lock.unlock();
    if (!no_room->wait && !failed) {
      turn_away(task);
      return false;
    }
    // Going on with other tasks could evict what this one has got so far, without end.
    if (!collect(true)) std::this_thread::sleep_for(microseconds(10));
    lock.lock();
  }
  if (!supersedes(queue)) site_.timeline.record(queue);
  Coherence::to_device(uses_, site_, queue, views_);
  return true;
}

/// The data is within the capacity, but something else has taken the device's memory.
void Driver::turn_away(TaskNode& task) {
  task.places &= ~(2U << site_.id);
  if (task.places != 0) return lane_.ready.push(task);
  std::size_t bytes = 0;
  for (const Use& use : uses_) bytes += use.node->bytes();
  const Error error("its data needs " + std::to_string(bytes) + " bytes, but " + name_ +
                    " cannot allocate them, although it had room for " + std::to_string(capacity_));
  executor_.cancel(task, std::make_exception_ptr(error), lane_);
}

void Driver::launch(TaskNode& task, Queue queue, std::unique_lock<std::mutex>& lock) {
  std::exception_ptr error = site_.timeline.failure();
  lock.unlock();
  if (!error) {
    const auto entries = task.type->devices;
    const DeviceEntry& entry =
        *std::find_if(entries.begin(), entries.end(),
                      [&](const DeviceEntry& e) { return &e.backend() == &backend_; });
    try {
      site_.device->launch(queue, entry, task.closure(), views_.data());
    } catch (...) {
      error = std::current_exception();
    }
  }
  if (error) executor_.failures.fail(task, error);

  lock.lock();
  const Mark mark = site_.timeline.advance(queue);
  Coherence::commit(uses_, mark, !error);
  if (site_.timeline.unrecorded(queue) >= longest_unrecorded) site_.timeline.record(queue);
  lock.unlock();

  last_uses_[queue].swap(uses_);
  waiters_[queue].emplace_hint(waiters_[queue].end(), mark.ticket, Waiter{&task, true});
  ++waiting_;
  ++in_flight_;
  if (executor_.mark_issued(task, lane_)) {
    lock.lock();
    site_.timeline.record(queue);
  }
}

/// Ends the tasks that the device has finished, and resumes parked ones. Returns whether any were.
bool Driver::collect(bool record_all) {
  {
    const std::lock_guard guard(parked_lock_);
    for (const auto& [task, until] : parked_)
      waiters_[until.queue].emplace(until.ticket, Waiter{task, false});
    waiting_ += parked_.size();
    parked_.clear();
  }
  {
    const std::lock_guard lock(executor_.coherence.mutex);
    Timeline& timeline = site_.timeline;
    // A queue with no event in it would never be seen to end.
    for (Queue queue = first_compute_queue; queue < queue_count; ++queue)
      if (record_all ||
          timeline.unrecorded(queue) == timeline.issued(queue) - timeline.finished(queue))
        timeline.record(queue);
    timeline.poll();
    if (timeline.failure()) abandon();
    site_.memory.reap();
    for (Queue queue = 0; queue < queue_count; ++queue) {
      auto& waiters = waiters_[queue];
      for (; !waiters.empty() && timeline.reached(queue, waiters.begin()->first);
           waiters.erase(waiters.begin()))
        due_.push_back(waiters.begin()->second);
    }
  }

  for (const auto [task, launched] : due_) {
    if (launched) {
      executor_.finish(*task, lane_);
      --in_flight_;
      load_.fetch_sub(1, std::memory_order_relaxed);
    } else {
      lane_.ready.push(*task);
    }
  }
  const bool any = !due_.empty();
  waiting_ -= due_.size();
  due_.clear();
  executor_.flush(lane_);
  return any;
}

void Driver::abandon() {
  Failures& failures = executor_.failures;
  if (!is_lost()) {
    try {
      std::rethrow_exception(site_.timeline.failure());
    } catch (const std::exception& error) {
      loss_ = std::make_exception_ptr(Error(name_ + " has failed: " + error.what()));
    }
    lost_.store(true, std::memory_order_release);
  }
  for (Queue queue = first_compute_queue; queue < queue_count; ++queue)
    for (const auto& [ticket, waiter] : waiters_[queue])
      if (waiter.launched && !site_.timeline.reached(queue, ticket) &&
          !failures.has_failed(waiter.task->ref()))
        failures.fail_in_flight(*waiter.task, loss_);
  Coherence::abandon(site_, [&](Node& node) { failures.lose(node, loss_); });
}

}  // namespace plait::detail
