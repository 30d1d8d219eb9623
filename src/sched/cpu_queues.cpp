#include "sched/cpu_queues.hpp"

#include <algorithm>
#include <thread>

namespace plait::detail {
namespace {

using std::chrono::microseconds;

// Sleeping and waking cost about this much, so a shorter gap is cheaper to spin through.
constexpr Duration spin_time = microseconds(60);
// From here on a spinning worker gives way to other threads, such as the submitter.
constexpr Duration yield_after = microseconds(6);
// Each look at the inbox takes a cache line from the submitter, so a solo worker looks seldom.
constexpr Duration solo_interval = microseconds(3);

constexpr std::uint64_t solo_batch = 256;
constexpr std::uint64_t shared_batch = 32;

}  // namespace

CpuQueues::CpuQueues(std::span<Worker> workers, SpinLock& submit_lock, Progress& progress)
    : sleep(submit_lock, [this] { return has_work(); }), workers_(workers), progress_(progress) {}

bool CpuQueues::has_work() const {
  return shared.top() != ReadyHeap::Top::none || inbox.size() != 0 ||
         std::any_of(workers_.begin(), workers_.end(),
                     [](const Worker& worker) { return worker.queue.size() != 0; });
}

TaskNode* CpuQueues::look_around(Worker& self) {
  if (TaskNode* task = shared.pop(ReadyHeap::Top::normal)) return task;
  if (TaskNode* task = self.solo ? inbox.steal(self.queue, 1, solo_batch)
                                 : inbox.steal(self.queue, workers_.size(), shared_batch))
    return task;
  for (std::size_t i = 1, victim = self.id; i < workers_.size(); ++i) {
    if (++victim == workers_.size()) victim = 0;
    if (TaskNode* task = workers_[victim].queue.steal(self.queue, 2, Worker::queue_size / 2))
      return task;
  }
  return shared.pop();
}

/// Looks for work every `interval` until the spin time is over or the mode changes.
TaskNode* CpuQueues::poll(Worker& self, Duration interval) {
  const Worker* const mode = self.solo ? &self : nullptr;
  const auto start = Clock::now();
  auto next_look = start + interval;
  bool reported = false;
  for (auto now = start; now - start < spin_time; now = Clock::now()) {
    if (sleep.solo() != mode || sleep.is_stopping()) break;
    const bool awaited = progress_.is_awaited();
    if (now >= next_look || awaited) {
      if (TaskNode* task = look_around(self)) return task;
      next_look = now + interval;
      // Summing the counts disturbs busy workers, so a short gap goes unreported.
      if (!reported && (self.solo || now - start > microseconds(1))) {
        progress_.report();
        reported = true;
      }
    }
    if (now - start > yield_after) std::this_thread::yield();
    relax();
  }
  if (!reported) progress_.report();
  return nullptr;
}

TaskNode* CpuQueues::find_alone(Worker& self) {
  review_solo(self);
  if (!self.solo) return nullptr;
  TaskNode* task = inbox.size() >= solo_batch / 4 ? look_around(self) : poll(self, solo_interval);
  if (task == nullptr)
    leave_solo(self, sleep.solo() == &self);
  else
    self.meter.restart();
  return task;
}

TaskNode* CpuQueues::find(Worker& self) {
  if (self.solo) {
    if (TaskNode* task = find_alone(self)) return task;
  }
  if (sleep.solo() == nullptr) {
    if (TaskNode* task = look_around(self)) {
      if (self.queue.size() != 0) sleep.notify();
      return task;
    }
  }
  sleep.begin_search();
  while (!sleep.is_stopping()) {
    if (TaskNode* task = poll(self, Duration(0))) {
      sleep.found_work();
      return task;
    }
    sleep.sleep(self);
  }
  return nullptr;
}

void CpuQueues::sample(Worker& self, Duration kernel) {
  if (!self.meter.suggests_solo(kernel) || !sleep.begin_solo(self)) return;
  self.solo = true;
  self.meter.begin_solo();
}

void CpuQueues::review_solo(Worker& self) {
  if (self.meter.overspent() || sleep.solo() != &self) leave_solo(self, false);
}

void CpuQueues::leave_solo(Worker& self, bool ran_dry) {
  self.solo = false;
  self.meter.end_solo(ran_dry);
  sleep.end_solo(self);
}

}  // namespace plait::detail
