// The starpu_task of a task that was inserted without one.
#include <algorithm>
#include <array>
#include <functional>

#include "base/memory.hpp"
#include "base/state.hpp"
#include "data/access.hpp"
#include "data/turns.hpp"
#include "runtime/core.hpp"
#include "tasks/codelet.hpp"
#include "tasks/job.hpp"
#include "tasks/kernel.hpp"

namespace plait::starpu {
namespace {

bool is_ours(const detail::TaskNode& task) {
  const std::less<const void*> below;
  return !below(task.type, &task_types) && below(task.type, &task_types + 1);
}

int mode_of(Mode mode) {
  constexpr std::array<int, 6> modes{
      STARPU_R, STARPU_W, STARPU_RW, STARPU_RW | STARPU_COMMUTE, STARPU_REDUX, STARPU_SCRATCH};
  return modes.at(static_cast<std::size_t>(mode));
}

Job& give_job(const detail::TaskNode& node) {
  Closure& closure = closure_of(node);
  starpu_task& task = *starpu_task_create();
  task.cl = closure.cl;
  task.where = static_cast<std::int32_t>(closure.cl->where);
  task.name = closure.name;
  task.flops = closure.flops;
  task.tag_id = closure.label;
  task.priority = node.priority;
  task.sched_ctx = 0;
  task.status = STARPU_TASK_BLOCKED;
  task.cl_arg = closure.kernel_argument();
  task.cl_arg_size = closure.argument_size;
  task.cl_arg_free = std::exchange(closure.frees_argument, false);

  const int count = static_cast<int>(closure.buffer_count);
  int allocated = 0;
  starpu_task_insert_data_make_room(task.cl, &task, &allocated, 0, count);
  task.nbuffers = count;
  for (int i = 0; i < count; ++i) {
    STARPU_TASK_SET_HANDLE(&task, handle_of(node.operands[i]), i);
    if (leaves_modes_open(*task.cl))
      STARPU_TASK_SET_MODE(
          &task, static_cast<starpu_data_access_mode>(mode_of(detail::plain(node.modes()[i]))), i);
  }

  Job& job = job_of(task);
  job.stage = Job::Stage::submitted;
  job.submissions = job.open_runs = 1;
  closure.job = &job;
  return job;
}

Job& give_running_job(const Frame& frame) {
  detail::TaskNode& node = detail::Executor::running();
  Job& job = give_job(node);
  node.flags |= detail::attended;
  starpu_task& task = *job.task;
  task.status = STARPU_TASK_RUNNING;
  job.worker = starpu_worker_get_id();
  job.implementation = first_implementation(*task.cl, starpu_worker_get_type(job.worker));
  const std::size_t count = frame.closure->buffer_count;
  if (task.dyn_handles != nullptr)
    task.dyn_interfaces = allocate_copy(frame.buffers, count);
  else if (frame.buffers != nullptr)
    std::copy_n(frame.buffers, count, task.interfaces);
  return job;
}

}  // namespace

void keep_values(Closure& closure) {
  starpu_task& task = *closure.job->task;
  if (!closure.has_values || task.cl_arg != closure.kernel_argument()) return;
  task.cl_arg = allocate_copy(static_cast<char*>(task.cl_arg), closure.argument_size);
  task.cl_arg_free = 1;
}

const Job* job_behind(const detail::TaskNode& task) {
  return is_ours(task) ? closure_of(task).job : nullptr;
}

starpu_task* task_behind(const detail::TaskNode& task) {
  if (!is_ours(task)) return nullptr;
  const Job* const job = closure_of(task).job;
  return job != nullptr ? job->task : give_job(task).task;
}

}  // namespace plait::starpu

using namespace plait::starpu;

starpu_task* starpu_task_get_current() {
  Frame* const frame = Frame::current;
  if (frame == nullptr) return nullptr;
  if (frame->job == nullptr) frame->job = &give_running_job(*frame);
  return frame->job->task;
}

int starpu_task_get_current_data_node(unsigned i) {
  const Frame* const frame = Frame::current;
  if (frame == nullptr) return -1;
  const starpu_task* const task = frame->job != nullptr ? frame->job->task : nullptr;
  if (task != nullptr && task->cl != nullptr && node_wanted(*task->cl, i) == STARPU_MAIN_RAM &&
      (STARPU_TASK_GET_MODE(task, i) & (STARPU_SCRATCH | STARPU_REDUX)) == 0)
    return STARPU_MAIN_RAM;
  return static_cast<int>(starpu_worker_get_local_memory_node());
}
