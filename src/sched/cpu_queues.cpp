#include "sched/cpu_queues.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "sched/spread.hpp"

namespace plait::detail {
namespace {

using std::chrono::microseconds;

// Sleeping and waking cost about this much, so a shorter gap is cheaper to spin through.
constexpr Duration spin_time = microseconds(60);
// For a worker that has just seen messages. Two ranks that both sleep between messages would keep
// each other waiting long enough to sleep again.
constexpr Duration listen_time = microseconds(1000);
// From here on a spinning worker gives way to other threads, such as the submitter.
constexpr Duration yield_after = brief_spin;
// Each look at the inbox takes a cache line from the submitter. So a look that yields less than a
// batch is followed by a pause, for all workers.
constexpr Duration inbox_pause = microseconds(2);
// The lineup is run faster than it is filled. Keeping well behind leaves the submitter its lines.
constexpr Duration stream_pause = microseconds(8);
constexpr std::uint64_t batch = 32;
constexpr std::uint64_t solo_batch = 256;

}  // namespace

CpuQueues::CpuQueues(std::span<Worker> workers, SubmitLock& submit_lock, Progress& progress)
    : sleep(submit_lock, [this] { return has_work(); }),
      submitter(workers.size()),
      crews(workers, sleep),
      workers_(workers),
      progress_(progress) {
  invitation.flags = staged | teamwork;
}

void CpuQueues::gather_team(Worker& self) {
  if (self.solo) leave_solo(self, false);
  if (const Worker* other = sleep.solo()) sleep.end_solo(*other);
  sleep.invite(self);
}

bool CpuQueues::has_work() const {
  return shared.top() != ReadyHeap::Top::none || inbox.size() != 0 ||
         std::any_of(workers_.begin(), workers_.end(),
                     [](const Worker& worker) { return worker.queue.size() != 0; });
}

CpuQueues::Look CpuQueues::take_batch(Worker& self, std::uint64_t share) {
  const std::uint64_t most = self.solo ? solo_batch : batch;
  if (TaskNode* const task = inbox.steal(self.queue, share, most))
    return {task, self.queue.size() + 1 == most ? Duration() : inbox_pause};
  const std::uint64_t lined_up = self.solo ? lineup.look(self.lined_up) : 0;
  return {lined_up != 0 ? &lineup_call : nullptr, lined_up >= batch ? stream_pause : inbox_pause};
}

TaskNode* CpuQueues::take_new(Worker& self) {
  if (progress_.is_awaited()) return take_batch(self, self.solo ? 1 : workers_.size()).task;

  constexpr Clock::time_point open;
  auto due = next_look_.load(std::memory_order_relaxed);
  if (due != open) {
    const auto now = Clock::now();
    if (now < due ||
        !next_look_.compare_exchange_strong(due, now + inbox_pause, std::memory_order_relaxed))
      return nullptr;
  }
  const auto [task, pause] = take_batch(self, 1);
  if (pause != (due == open ? Duration() : inbox_pause))
    next_look_.store(pause == Duration() ? open : Clock::now() + pause, std::memory_order_relaxed);
  return task;
}

TaskNode* CpuQueues::look_around(Worker& self) {
  if (sleep.take_invitation(self)) return &invitation;
  if (TaskNode* task = shared.pop(ReadyHeap::Top::normal)) return task;
  if (expects_more())
    if (TaskNode* task = poller()->serve(self)) return task;
  if (TaskNode* task = take_new(self)) return task;
  for (std::size_t i = 1, victim = self.id; i < workers_.size(); ++i) {
    if (++victim == workers_.size()) victim = 0;
    if (TaskNode* task = workers_[victim].queue.steal(self.queue, 2, Worker::queue_size / 2))
      return task;
  }
  // A low priority gives way to new tasks too, even if they are not due for a look.
  if (shared.top() == ReadyHeap::Top::none || inbox.size() != 0) return nullptr;
  return self.solo && lineup.look(self.lined_up) != 0 ? &lineup_call : shared.pop();
}

void CpuQueues::begin_search() {
  // Summing the counts would disturb busy workers, so the last to run out of work does it.
  if (sleep.begin_search() >= workers_.size()) progress_.report();
}

/// The waiter may keep the CPU for a whole time slice, so what it submits must wake a sleeper.
bool CpuQueues::give_way_to_waiter(const Worker& self) {
  if (self.solo) return give_way();
  sleep.end_search();
  const bool gave_way = give_way();
  begin_search();
  return gave_way;
}

/// Looks for work until the spin time is over or the mode changes.
TaskNode* CpuQueues::poll(Worker& self) {
  const Worker* const mode = self.solo ? &self : nullptr;
  auto start = Clock::now();
  bool reported = false;
  bool listens = false;
  for (auto now = start; now - start < (listens && expects_more() ? listen_time : spin_time);
       now = Clock::now()) {
    if (TaskNode* task = answer_summons(self)) return task;
    if (sleep.solo() != mode || sleep.is_stopping() || submitter.is_here()) break;
    if (TaskNode* task = look_around(self)) return task;
    if (std::exchange(self.saw_traffic, false)) {
      start = now;
      listens = true;
    }
    if (self.solo && !std::exchange(reported, true)) progress_.report();
    const bool is_late = now - start > yield_after;
    if (expects_more()) {
      // The other process may well be the rank that is to answer.
      if (is_late) std::this_thread::yield();
    } else if (submitter.waited_here()) {
      if (self.solo && sleep.sleeping() != 0) break;
      if (!give_way_to_waiter(self) && is_late) break;
    } else if (is_late && !give_way()) {
      break;
    }
    relax();
  }
  progress_.report();
  return nullptr;
}

TaskNode* CpuQueues::find_alone(Worker& self) {
  review_solo(self);
  if (!self.solo) return nullptr;
  TaskNode* task = poll(self);
  if (task == nullptr)
    leave_solo(self, sleep.solo() == &self);
  else
    self.meter.restart();
  return task;
}

TaskNode* CpuQueues::try_find(Worker& self) {
  TaskNode* const task = sleep.solo() == nullptr ? look_around(self) : nullptr;
  if (task != nullptr && self.queue.size() != 0) sleep.notify();
  return task;
}

TaskNode* CpuQueues::find(Worker& self) {
  if (self.solo) {
    if (TaskNode* task = find_alone(self)) return task;
  }
  if (TaskNode* task = try_find(self)) return task;
  // A whole team counting itself in and out as searchers would take longer than a short loop.
  // So would one worker, between a message and its answer.
  if ((std::exchange(self.was_in_team, false) && !submitter.waited_here()) || expects_more())
    for (const auto until = Clock::now() + yield_after; Clock::now() < until; relax())
      if (TaskNode* task = try_find(self)) return task;
  begin_search();
  while (!sleep.is_stopping()) {
    if (has_landed_badly(self, workers_)) {
      // It may have to wait for its new CPU, and nobody must count on it meanwhile.
      sleep.end_search();
      move_to_free_cpu(self, workers_);
      sleep.begin_search();
    }
    if (TaskNode* task = poll(self)) {
      prefetch_for_write(task);
      sleep.end_search();
      return task;
    }
    if (submitter.is_here()) {
      sleep.end_search();
      submitter.stand_aside();
      sleep.begin_search();
    } else {
      give_up_cpu(self);
      sleep.sleep(self);
    }
  }
  return nullptr;
}

void CpuQueues::stand_aside() {
  sleep.notify();
  progress_.report();
  submitter.stand_aside();
}

void CpuQueues::sample(Worker& self, Duration kernel) {
  if (!self.meter.suggests_solo(kernel) || !sleep.begin_solo(self)) return;
  self.solo = true;
  self.meter.begin_solo();
}

void CpuQueues::review_solo(Worker& self) {
  if (submitter.is_here())
    leave_solo(self, true);
  else if (self.meter.overspent() || sleep.solo() != &self)
    leave_solo(self, false);
}

void CpuQueues::leave_solo(Worker& self, bool ran_dry) {
  self.solo = false;
  self.meter.end_solo(ran_dry);
  sleep.end_solo(self);
}

}  // namespace plait::detail
