#pragma once

#include <cstdint>
#include <exception>
#include <thread>
#include <vector>

#include "data/coherence.hpp"
#include "data/exclusion.hpp"
#include "graph/task_pool.hpp"
#include "sched/cpu_queues.hpp"
#include "sched/devices.hpp"
#include "sched/failures.hpp"
#include "sched/hold.hpp"

namespace plait::detail {

/// What one thread has in hand while it ends tasks and passes their successors on.
struct Lane {
  Worker* worker = nullptr;
  TaskNode* next = nullptr;  ///< A worker runs this one without queueing it.
  TaskList ready;            ///< To be dispatched; a list, so that long chains need no recursion.
  bool queued = false;       ///< Workers are yet to be notified.

  // Finished tasks that are yet to be counted.
  std::uint32_t chunk = 0;
  std::uint32_t of_chunk = 0;
  std::uint64_t finished = 0;
};

/// Takes tasks from submission to their end: it owns the threads, and decides what happens next
/// to a task whose edges are met.
class Executor {
 public:
  Executor(const Config& config, SpinLock& submit_lock);
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  ~Executor() { stop(); }

  /// Ends all threads and frees the devices. No task may be left.
  void stop();

  /// Whether the calling thread is one that runs this executor's tasks.
  [[nodiscard]] bool is_own_thread() const;
  void adopt_thread() const;

  /// Tests the edges of new tasks here and now, instead of leaving that to a worker.
  void start(TaskList tasks);
  void release(Hold& hold);

  // For drivers. Each leaves work in the lane, which `flush` completes.
  void dispatch(TaskNode& task, Lane& lane);
  void cancel(TaskNode& task, const std::exception_ptr& cause, Lane& lane);
  /// Returns whether tasks remain that wait for this one to be done.
  bool mark_issued(TaskNode& task, Lane& lane);
  void finish(TaskNode& task, Lane& lane);
  void pass_on(Lane& lane);
  void flush(Lane& lane);

  std::vector<Worker> workers;
  TaskPool pool;
  Progress progress{workers};
  CpuQueues cpu;
  Failures failures;
  Coherence coherence;
  Devices devices;

 private:
  void work(Worker& self);
  void run(TaskNode& task, Lane& lane);
  bool await_or_hang(TaskNode& task, Lane& lane);
  void call_kernel(TaskNode& task, Worker& self);
  bool stage_on_host(TaskNode& task);
  void grant(TaskNode& task, Lane& lane);
  void end(TaskNode& task, Lane& lane);
  void wake(TaskList waiters, Lane& lane);
  void offer(TaskNode& task, Lane& lane);
  void return_slots(Lane& lane);

  Exclusion exclusion_;
  std::vector<std::thread> threads_;
};

}  // namespace plait::detail
