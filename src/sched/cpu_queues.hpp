#pragma once

#include <span>

#include "graph/lineup.hpp"
#include "sched/crews.hpp"
#include "sched/poller.hpp"
#include "sched/progress.hpp"
#include "sched/ready_heap.hpp"
#include "sched/sleep.hpp"
#include "sched/submitter_cpu.hpp"
#include "sched/worker.hpp"

namespace plait::detail {

/// Where tasks wait for a CPU worker, and how a worker finds the next one.
class CpuQueues {
 public:
  CpuQueues(std::span<Worker> workers, SubmitLock& submit_lock, Progress& progress);

  Sleep sleep;
  SubmitterCpu submitter;

  /// New tasks in submission order. The submitting side is the producer.
  StealQueue<TaskNode, 65536, apart> inbox;

  /// New tasks for the solo worker that have no edges, and what it finds when there are some.
  Lineup<LinedUp, 65536> lineup;
  TaskNode lineup_call;

  /// Ready tasks that have a priority, or that no worker's own queue could take.
  ReadyHeap shared;

  Crews crews;
  /// The task must run on this worker, so it can go into no queue.
  TaskNode* answer_summons(Worker& self) {
    return self.summoned.load(std::memory_order_relaxed) ? crews.pop(self) : nullptr;
  }

  /// What a worker finds when a team is gathering. It can sit in many queues at once.
  TaskNode invitation;
  void gather_team(Worker& self);

  /// The poller outlives the workers.
  void attach(Poller& poller) { poller_.store(&poller, std::memory_order_release); }
  [[nodiscard]] Poller* poller() const { return poller_.load(std::memory_order_acquire); }

  /// The caller owes `sleep.notify()`.
  void push(Worker& self, TaskNode& task) {
    if (!self.queue.push(&task)) shared.push(task);
  }

  TaskNode* pop(Worker& self) {
    if (TaskNode* urgent = shared.pop(ReadyHeap::Top::urgent)) return urgent;
    if (const TaskNode* soon = self.queue.peek(8)) prefetch_for_write(soon);
    if (TaskNode* sooner = self.queue.peek(4)) sooner->prefetch_operands();
    return self.queue.pop();
  }

  /// For a worker whose own queue is empty. It blocks, and returns null only to stop the worker.
  TaskNode* find(Worker& self);
  /// The same, without waiting.
  TaskNode* try_find(Worker& self);

  /// For a worker that finds itself on the submitter's CPU, and is not searching.
  void stand_aside();

  [[nodiscard]] bool is_idle() const { return sleep.sleeping() == workers_.size() && !has_work(); }

  /// Takes note of one kernel's duration, or in solo mode of the time that has passed.
  void sample(Worker& self, Duration kernel);
  void review_solo(Worker& self);

 private:
  TaskNode* look_around(Worker& self);
  TaskNode* find_alone(Worker& self);
  TaskNode* take_new(Worker& self);
  struct Look {
    TaskNode* task;
    Duration pause;  ///< Until the next look.
  };
  Look take_batch(Worker& self, std::uint64_t share);
  void begin_search();
  bool give_way_to_waiter(const Worker& self);
  TaskNode* poll(Worker& self);
  void leave_solo(Worker& self, bool ran_dry);
  [[nodiscard]] bool has_work() const;
  [[nodiscard]] bool expects_more() const {
    return poller() != nullptr && poller()->is_expecting();
  }

  std::span<Worker> workers_;
  Progress& progress_;
  std::atomic<Poller*> poller_{nullptr};
  alignas(apart) std::atomic<Clock::time_point> next_look_{};
};

}  // namespace plait::detail
