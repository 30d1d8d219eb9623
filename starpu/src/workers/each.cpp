// Calling a function on chosen workers.
#include <span>
#include <vector>

#include "base/state.hpp"
#include "tasks/job.hpp"

using namespace plait::starpu;

void starpu_execute_on_specific_workers(void (*func)(void*), void* arg, unsigned num_workers,
                                        unsigned* workers, const char* name) {
  require_may_block(__func__);
  struct Call {
    void (*function)(void*);
    void* argument;
  } call{func, arg};
  static constinit starpu_codelet cl = [] {
    starpu_codelet made{};
    made.name = "on each worker";
    made.cpu_funcs[0] = made.cuda_funcs[0] = made.opencl_funcs[0] = [](void**, void* erased) {
      const Call& own = *static_cast<Call*>(erased);
      own.function(own.argument);
    };
    return made;
  }();

  std::vector<starpu_task*> tasks;
  for (const unsigned id : std::span(workers, num_workers)) {
    worker(__func__, static_cast<int>(id));
    starpu_task* const task = tasks.emplace_back(
        starpu_task_build(&cl, STARPU_CL_ARGS_NFREE, &call, sizeof call, STARPU_NAME, name,
                          STARPU_EXECUTE_ON_WORKER, id, STARPU_SCHED_CTX, 0U, 0));
    task->detach = 0;
    task->type = STARPU_TASK_TYPE_INTERNAL;
    submit(__func__, *task);
  }
  starpu_task_wait_array(tasks.data(), num_workers);
}

void starpu_execute_on_each_worker_ex(void (*func)(void*), void* arg, uint32_t where,
                                      const char* name) {
  const auto& workers = state(__func__).workers;
  std::vector<unsigned> ids;
  for (unsigned id = 0; id < workers.size(); ++id)
    if ((where & STARPU_WORKER_TO_MASK(workers[id].type)) != 0) ids.push_back(id);
  starpu_execute_on_specific_workers(func, arg, static_cast<unsigned>(ids.size()), ids.data(),
                                     name);
}

void starpu_execute_on_each_worker(void (*func)(void*), void* arg, uint32_t where) {
  starpu_execute_on_each_worker_ex(func, arg, where, nullptr);
}
