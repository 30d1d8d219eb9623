/* StarPU 1.4's C API, on Plait's runtime.
 *
 * Each companion header includes this one before its own guard. So any of them brings in the whole
 * API, always in the order below. */
#ifndef PLAIT_STARPU_H
#define PLAIT_STARPU_H

#include <assert.h>
#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <starpu_config.h>

struct starpu_codelet;
struct starpu_task;
struct starpu_perfmodel;
struct starpu_perfmodel_arch;
struct starpu_profiling_task_info;
struct starpu_sched_policy;

/* clang-format off */
#include <starpu_kinds.h>
#include <starpu_util.h>
#include <starpu_thread.h>
#include <starpu_thread_util.h>
#include <starpu_stdlib.h>
#include <starpu_data.h>
#include <starpu_helper.h>
#include <starpu_disk.h>
#include <starpu_data_interfaces.h>
#include <starpu_data_filters.h>
#include <starpu_task_bundle.h>
#include <starpu_task_dep.h>
#include <starpu_task.h>
#include <starpu_worker.h>
#include <starpu_perfmodel.h>
#include <starpu_task_list.h>
#include <starpu_task_util.h>
#include <starpu_scheduler.h>
#include <starpu_sched_ctx.h>
#include <starpu_parallel_worker.h>
#include <starpu_rand.h>
#include <starpu_opencl.h>
#include <starpu_cuda.h>
#include <starpu_cublas.h>
#include <starpu_hipblas.h>
/* It is slow to compile, and only one file of the library needs it. */
#ifndef plait_starpu_EXPORTS
#include <starpu_cusparse.h>
#endif
#include <starpu_bound.h>
#include <starpu_hash.h>
#include <starpu_profiling.h>
#include <starpu_fxt.h>
#include <starpu_init.h>
/* clang-format on */

#endif
