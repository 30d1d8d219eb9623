#include "models/observe.hpp"

#include "base/memory.hpp"
#include "models/bound.hpp"
#include "models/models.hpp"
#include "models/profiling.hpp"

namespace plait::starpu {

std::atomic<unsigned> watchers{0};

void Observation::submitted(starpu_task& task) {
  in_bound = bound_submitted(task);
  if (starpu_profiling_status_get() == 0) return;
  if (task.profiling_info == nullptr) task.profiling_info = allocate<starpu_profiling_task_info>();
  *task.profiling_info = {};
  task.profiling_info->submit_time = timespec_of(starpu_timing_now());
}

void Observation::kernel_begins(starpu_task& task, int worker) {
  since = starpu_timing_now();
  if (starpu_profiling_task_info* info = task.profiling_info) {
    info->workerid = worker;
    info->push_start_time = info->push_end_time = info->pop_start_time = info->pop_end_time =
        info->acquire_data_start_time = info->acquire_data_end_time = info->start_time =
            timespec_of(since);
  }
}

void Observation::kernel_ends(starpu_task& task, int worker, unsigned implementation) const {
  const double now = starpu_timing_now();
  const double time = now - since;
  if (starpu_profiling_task_info* info = task.profiling_info) {
    info->end_time = info->release_data_start_time = info->release_data_end_time = timespec_of(now);
    count_kernel(worker, time, task);
  }
  starpu_perfmodel_arch& arch = *starpu_worker_get_perf_archtype(worker, task.sched_ctx);
  if (in_bound != 0) bound_ran(in_bound, arch.devices->type, time * arch.devices->ncores);

  const auto feed = [&](starpu_perfmodel* model, double value) {
    if (model != nullptr && is_calibrating(*model))
      add_measurement(*model, arch, implementation, workload_of(*model, task, arch, implementation),
                      value, 1, task.flops);
  };
  feed(task.cl->model, time);
  if (task.profiling_info != nullptr && task.profiling_info->energy_consumed > 0)
    feed(task.cl->energy_model, task.profiling_info->energy_consumed);
}

void Observation::callback_begins(starpu_task& task) {
  since = starpu_timing_now();
  if (task.profiling_info != nullptr) task.profiling_info->callback_start_time = timespec_of(since);
}

void Observation::callback_ends(starpu_task& task) const {
  if (task.profiling_info == nullptr) return;
  const double now = starpu_timing_now();
  task.profiling_info->callback_end_time = timespec_of(now);
  count_callback(starpu_worker_get_id(), now - since);
}

}  // namespace plait::starpu
