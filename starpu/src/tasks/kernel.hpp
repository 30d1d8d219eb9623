// Calling the program's kernels and callbacks.
#pragma once

#include <utility>

#include "tasks/closure.hpp"

namespace plait::starpu {

struct Gang;

/// What this thread is running, while it lives.
struct Frame {
  Frame(Job* own_job, Closure* own_closure)
      : job(own_job), closure(own_closure), outer(std::exchange(current, this)) {}
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  ~Frame() { current = outer; }

  [[gnu::visibility("hidden")]] static constinit thread_local Frame* current;

  Job* job;
  Closure* closure;  ///< Null in a callback.
  void** buffers = nullptr;
  const Gang* gang = nullptr;
  int rank = 0;
  Frame* outer;
};

/// Calls a callback of the job, unless the function is null.
void call_back(Job& job, int worker, void (*function)(void*), void* argument);

/// Calls the prologues of a closure's job. Returns whether its kernel is to run.
bool begin_run(Closure& closure);

/// A job's kernel on the calling CPU worker or device.
struct KernelCall {
  /// On the CPU worker that has taken the task.
  void check_if_asked();
  void run(void* const* views);

  // The steps of `run`. In a gang, each worker may `call`.
  void prepare(void* const* views);
  void call(const Gang* gang = nullptr, int rank = 0) const;
  void conclude() const;

  Closure& closure;
  starpu_worker_archtype type = STARPU_CPU_WORKER;
  void* context = nullptr;
  void** buffers = nullptr;
  const detail::TaskNode* node = nullptr;  ///< Set if the kernel is to be checked,
  void* const* checked_views = nullptr;    ///< along with this.
};

/// Copies the values that a task still has in its closure, which is about to go.
void keep_values(Closure& closure);

/// For a task of the core: its job if it has one, and its starpu_task, which this may make. Both
/// are null for the runtime's own tasks.
const Job* job_behind(const detail::TaskNode& task);
starpu_task* task_behind(const detail::TaskNode& task);

}  // namespace plait::starpu
