#pragma once

#include <cstdint>
#include <exception>
#include <utility>
#include <vector>

#include "base/thread.hpp"
#include "data/coherence.hpp"
#include "data/exclusion.hpp"
#include "graph/task_pool.hpp"
#include "sched/attendant.hpp"
#include "sched/cpu_queues.hpp"
#include "sched/devices.hpp"
#include "sched/extras.hpp"
#include "sched/failures.hpp"
#include "sched/hold.hpp"
#include "sched/inspection.hpp"
#include "sched/io_pool.hpp"
#include "sched/models.hpp"
#include "sched/pause.hpp"
#include "sched/placement.hpp"
#include "sched/shuffle.hpp"
#include "sched/team.hpp"
#include "trace/tracer.hpp"

namespace plait::detail {

/// What one thread has in hand while it ends tasks and passes their successors on.
struct Lane {
  Worker* worker = nullptr;
  TaskNode* next = nullptr;    ///< A worker takes this one without queueing it.
  TaskList ready;              ///< To be dispatched; a list, so that long chains need no recursion.
  bool queued = false;         ///< Workers are yet to be notified.
  bool posted = false;         ///< The poller is yet to be pushed.
  bool shuffles = false;       ///< The Shuffle is yet to be advanced,
  TaskRef turn = no_task;      ///< and this task has ended its turn there.
  Attendant* ended = nullptr;  ///< Those whose `after_end` is yet to be called, oldest first.
  Attendant* last_ended = nullptr;

  // Finished tasks that are yet to be counted.
  std::uint32_t chunk = 0;
  std::uint32_t of_chunk = 0;
  std::uint64_t finished = 0;
};

/// Takes tasks from submission to their end. It owns the threads. work.cpp runs tasks, dispatch.cpp
/// decides what happens next to one that has flags, and ending.cpp ends them.
class Executor {
 public:
  Executor(const Config& config, SubmitLock& lock, Tracer* trace);
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  ~Executor() { stop(); }

  /// Ends all threads and frees the devices. No task may be left.
  void stop();

  /// Whether the calling thread is one that runs this executor's tasks.
  [[nodiscard]] bool is_own_thread() const { return served_ == this; }
  void adopt_thread() const { served_ = this; }
  /// Null on a thread that is no CPU worker of this executor.
  [[nodiscard]] const Worker* this_worker() const;
  /// For a kernel on a CPU worker or on a device's thread: its task.
  [[nodiscard]] static TaskNode& running();
  /// On a CPU worker or a thread for I/O, what tells its task from the next. Otherwise null.
  [[nodiscard]] static const TaskNode* host_task();
  static void note_launch(TaskNode& task);

  /// Whether no worker or device has anything to do. It is exact only while nothing changes.
  [[nodiscard]] bool is_idle() const;

  /// Tests the edges of new tasks here and now, instead of leaving that to a worker.
  void start(TaskList tasks);
  void release(Hold& hold);
  void open_gate(TaskNode& gate);
  /// Ends a task that its attendant has kept.
  void dismiss(TaskNode& task);
  /// Returns false if there was no pause.
  bool resume();

  /// For a thread of the program: like `progress.signal.sleep`.
  void sleep(std::uint32_t epoch, Duration limit);

  // These leave work in the lane, which `pass_on` or `flush` completes.

  /// Ends a task without its kernel, and fails it if there is a cause.
  void cancel(TaskNode& task, const std::exception_ptr& cause, Lane& lane);
  /// Returns whether tasks remain that wait for this one to be done.
  bool mark_issued(TaskNode& task, Lane& lane);
  /// Ends a task whose kernel has run on the host. `start` counts if the task is timed.
  void conclude(TaskNode& task, bool succeeded, Clock::time_point start, Lane& lane);
  void finish(TaskNode& task, Lane& lane);

  void pass_on(Lane& lane);
  /// Leaves all that a worker has in hand to others.
  void set_aside(Lane& lane);
  void flush(Lane& lane);

  SubmitLock& submit_lock;
  Tracer* const tracer;
  std::atomic<unsigned> open_holds{0};
  std::atomic<unsigned> closed_gates{0};
  std::vector<Worker> workers;
  TaskPool pool;
  Progress progress{workers};
  CpuQueues cpu;
  Pause pause;
  Failures failures;
  Exclusion exclusion;
  Models models;
  Coherence coherence;
  Devices devices;
  Placement placement;
  // Set before the first task.
  Inspection inspection;
  std::unique_ptr<Shuffle> shuffle;

 private:
  void work(Worker& self);
  void run(TaskNode& task, Lane& lane);
  void run_lineup(Lane& lane);
  void leave_lineup(Worker& self) const;
  bool await_or_hang(TaskNode& task, Lane& lane);
  void end(TaskNode& task, Lane& lane);
  void mark_done(TaskNode& task, Lane& lane);
  void count_off(std::uint32_t index, Lane& lane);
  void end_attended(TaskNode& task, Lane& lane);
  void count_finished(Lane& lane);
  void hand_on_next(Lane& lane);
  void wake(TaskList waiters, Lane& lane);
  void return_slots(Lane& lane);

  void offer(TaskNode& task, Lane& lane) {
    if (task.has(crewed)) {
      cpu.crews.push(*extras_of(task).place.crew, task);
    } else if (lane.worker == nullptr || task.has(prioritised)) {
      cpu.shared.push(task);
      lane.queued = true;
    } else if (TaskNode* const later = std::exchange(lane.next, &task)) {
      cpu.push(*lane.worker, *later);
      lane.queued = true;
    }
  }

  void dispatch(TaskNode& task, Lane& lane);
  bool stage_on_host(TaskNode& task, Lane& lane);
  void grant(TaskNode& task, Lane& lane);
  void run_staged(TaskNode& task, Lane& lane);
  void run_blocking(TaskNode& task);
  /// Ends a held task, which was counted when it was granted.
  void end_held(TaskNode& task, Lane& lane);

  static inline thread_local const Executor* served_ = nullptr;

  Team team_;
  IoPool io_{[this](TaskNode& task) { run_blocking(task); }};
  std::vector<Thread> threads_;
};

}  // namespace plait::detail
