// Making and freeing tasks, and what the program asks about one.
#include <array>
#include <cmath>
#include <cstdlib>
#include <thread>
#include <utility>

#include "base/lifecycle.hpp"
#include "base/memory.hpp"
#include "base/recycler.hpp"
#include "tasks/codelet.hpp"
#include "tasks/job.hpp"

namespace plait::starpu {
namespace {

std::atomic<unsigned long> last_job_id{0};

template <class T>
void release(T*& memory) {
  if (memory != nullptr) std::free(std::exchange(memory, nullptr));
}

void release_parts(starpu_task& task) {
  task.magic = 0;
  task.starpu_private = nullptr;
  if (task.bundle != nullptr) starpu_task_bundle_remove(task.bundle, &task);
  release(task.profiling_info);
  release(task.dyn_handles);
  release(task.dyn_interfaces);
  release(task.dyn_modes);
}

void free_task(starpu_task& task) {
  release_parts(task);
  if (task.cl_arg_free != 0) release(task.cl_arg);
  if (task.cl_ret_free != 0) release(task.cl_ret);
  if (task.callback_arg_free != 0) release(task.callback_arg);
  if (task.epilogue_callback_arg_free != 0) release(task.epilogue_callback_arg);
  if (task.prologue_callback_arg_free != 0) release(task.prologue_callback_arg);
  if (task.prologue_callback_pop_arg_free != 0) release(task.prologue_callback_pop_arg);
  Recycler<starpu_task>::give(&task);
}

/// Parts the task from its job, which goes now or with its last run.
void leave_job(const char* call, starpu_task& task) {
  Job* const job = job_if_any(task);
  if (job == nullptr) return;
  {
    GraphLock lock;
    if (job->stage == Job::Stage::submitted && !job->gate)
      misuse(call, "the task has been submitted and has not ended");
    job->task = nullptr;
    // Such as a task that has regenerated once more than its predecessors.
    job->is_void = static_cast<bool>(job->gate);
    if (job->is_void) lock.set_free(*job);
    if (job->open_runs != 0) return;
  }
  discard(*job);
}

void trim(State& /*state*/) {
  Recycler<starpu_task>::trim();
  Recycler<Job>::trim();
}

const Enlisted lifetime_family{{.stage = Lifecycle::Stage::tasks, .stop = trim}};

}  // namespace

void* Job::operator new(std::size_t /*size*/) { return Recycler<Job>::take(); }
void Job::operator delete(void* block) { Recycler<Job>::give(block); }

Job& job_of(starpu_task& task) {
  if (Job* const known = job_if_any(task)) return *known;
  auto job = std::make_unique<Job>(task);
  job->vertex.job = job.get();
  void* other = nullptr;
  return std::atomic_ref(task.starpu_private).compare_exchange_strong(other, job.get())
             ? *job.release()
             : *static_cast<Job*>(other);
}

void discard(Job& job) {
  if (job.is_shared || job.end_link) {
    const GraphLock lock;
    job.cut_end_link();
    GraphLock::isolate(job.vertex);
    for (const auto& tag : {job.tag.get(), job.turn.get()})
      if (tag != nullptr && tag->vertex.job == &job) tag->vertex.job = nullptr;
  }
  if (job.task != nullptr) free_task(*job.task);
  delete &job;
}

void destroy(starpu_task& task) {
  Job* const job = job_if_any(task);
  if (job == nullptr) return free_task(task);
  {
    const GraphLock lock;
    job->is_doomed = true;
    if (job->open_runs != 0) return;
  }
  discard(*job);
}

}  // namespace plait::starpu

using namespace plait::starpu;

void starpu_task_init(starpu_task* task) {
  *task = {};
  task->where = -1;
  task->sequential_consistency = task->detach = 1;
  task->magic = task_magic;
  task->sched_ctx = STARPU_NMAX_SCHED_CTXS;
  task->predicted = task->predicted_transfer = task->predicted_start = NAN;
}

void starpu_task_clean(starpu_task* task) {
  leave_job(__func__, *task);
  release_parts(*task);
}

starpu_task* starpu_task_create() {
  auto* const task = static_cast<starpu_task*>(Recycler<starpu_task>::take());
  starpu_task_init(task);
  task->destroy = 1;
  return task;
}

starpu_task* starpu_task_create_sync(starpu_data_handle_t handle, starpu_data_access_mode mode) {
  static constinit starpu_codelet nowhere = [] {
    starpu_codelet cl{};
    cl.where = STARPU_NOWHERE;
    cl.nbuffers = STARPU_VARIABLE_NBUFFERS;
    return cl;
  }();
  return starpu_task_build(&nowhere, mode, handle, 0);
}

starpu_task* starpu_task_dup(starpu_task* task) {
  starpu_task* const copy = allocate_copy(task, 1);
  copy->starpu_private = nullptr;
  copy->status = STARPU_TASK_INIT;
  copy->bundle = nullptr;
  copy->profiling_info = nullptr;
  copy->prev = copy->next = nullptr;
  copy->dyn_interfaces = nullptr;
  const std::size_t count = task->cl != nullptr ? STARPU_TASK_GET_NBUFFERS(task) : 0;
  if (task->dyn_handles != nullptr) copy->dyn_handles = allocate_copy(task->dyn_handles, count);
  if (task->dyn_modes != nullptr) copy->dyn_modes = allocate_copy(task->dyn_modes, count);
  // The arguments stay the original's.
  copy->cl_arg_free = copy->cl_ret_free = 0;
  copy->callback_arg_free = copy->epilogue_callback_arg_free = 0;
  copy->prologue_callback_arg_free = copy->prologue_callback_pop_arg_free = 0;
  return copy;
}

void starpu_task_destroy(starpu_task* task) {
  if (task->destroy != 0 && task->detach != 0)
    misuse(__func__, "the task destroys itself, since `destroy` and `detach` are both set");
  destroy(*task);
}

void starpu_task_set_destroy(starpu_task* task) {
  if (task->destroy != 0) misuse(__func__, "the task has `destroy` set already");
  const Job& job = job_of(*task);
  {
    const GraphLock lock;
    // One that is not detached goes with the wait for it.
    if (job.submissions == 0 || (job.open_runs != 0 && task->detach == 0)) {
      task->destroy = 1;
      return;
    }
  }
  destroy(*task);
}

const char* starpu_task_get_model_name(starpu_task* task) {
  return task == nullptr || task->cl == nullptr ? nullptr : name_of(*task->cl);
}

const char* starpu_task_get_name(starpu_task* task) {
  return task != nullptr && task->name != nullptr ? task->name : starpu_task_get_model_name(task);
}

unsigned long starpu_task_get_job_id(starpu_task* task) {
  constexpr unsigned long pending = ~0UL;
  std::atomic<unsigned long>& id = job_of(*task).id;
  unsigned long none = 0;
  if (id.compare_exchange_strong(none, pending)) id = ++last_job_id;
  while (id == pending) std::this_thread::yield();
  return id;
}

void starpu_task_set_implementation(starpu_task* task, unsigned impl) {
  if (impl >= STARPU_MAXIMPLEMENTATIONS) misuse(__func__, "no codelet has so many functions");
  Job& job = job_of(*task);
  job.implementation = impl;
  job.has_chosen_implementation = true;
}

unsigned starpu_task_get_implementation(starpu_task* task) { return job_of(*task).implementation; }

char* starpu_task_status_get_as_string(starpu_task_status status) {
  static constexpr std::array names{"STARPU_TASK_INIT",
                                    "STARPU_TASK_BLOCKED",
                                    "STARPU_TASK_READY",
                                    "STARPU_TASK_RUNNING",
                                    "STARPU_TASK_FINISHED",
                                    "STARPU_TASK_BLOCKED_ON_TAG",
                                    "STARPU_TASK_BLOCKED_ON_TASK",
                                    "STARPU_TASK_BLOCKED_ON_DATA",
                                    "STARPU_TASK_STOPPED"};
  return const_cast<char*>(static_cast<std::size_t>(status) < names.size() ? names[status]
                                                                           : "unknown");
}

void starpu_iteration_push(unsigned long /*iteration*/) {}
void starpu_iteration_pop() {}
void starpu_do_schedule() {}
