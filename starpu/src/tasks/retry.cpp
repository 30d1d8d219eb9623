// Running a task again until a check accepts its result.
#include "base/misuse.hpp"
#include "tasks/codelet.hpp"
#include "tasks/job.hpp"

namespace plait::starpu {
namespace {

void try_once(const starpu_task* meta, const starpu_task* model, void (*check)(void*)) {
  if (starpu_task_submit_nodeps(starpu_task_ft_create_retry(meta, model, check)) != 0)
    misuse("starpu_task_ft_prologue", describe(meta->cl) + " needs a CPU function and worker");
}

void retry_if_failed(void* meta) {
  const starpu_task* const last = starpu_task_get_current();
  if (last->failed != 0)
    try_once(static_cast<starpu_task*>(meta), last, retry_if_failed);
  else
    starpu_task_ft_success(static_cast<starpu_task*>(meta));
}

}  // namespace
}  // namespace plait::starpu

using namespace plait::starpu;

starpu_task* starpu_task_ft_create_retry(const starpu_task* meta_task,
                                         const starpu_task* template_task,
                                         void (*check_ft)(void*)) {
  starpu_task* const task = starpu_task_dup(const_cast<starpu_task*>(template_task));
  task->prologue_callback_func = task->epilogue_callback_func = nullptr;
  task->callback_func = check_ft;
  task->callback_arg = const_cast<starpu_task*>(meta_task);
  task->use_tag = task->synchronous = task->regenerate = 0;
  task->detach = task->destroy = 1;
  task->failed = 0;
  task->transaction = nullptr;
  task->workerorder = 0;
  task->where = STARPU_CPU;
  job_of(*task).is_retry = true;
  return task;
}

void starpu_task_ft_prologue(void* check_ft) {
  starpu_task* const meta = starpu_task_get_current();
  starpu_task_end_dep_add(meta, 1);
  try_once(meta, meta,
           check_ft != nullptr ? reinterpret_cast<void (*)(void*)>(check_ft) : retry_if_failed);
  meta->where = STARPU_NOWHERE;
}

void starpu_task_ft_failed(starpu_task* task) { task->failed = 1; }
void starpu_task_ft_success(starpu_task* meta_task) { starpu_task_end_dep_release(meta_task); }
