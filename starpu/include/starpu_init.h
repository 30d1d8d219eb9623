/* Starting, pausing and stopping the runtime. */
#include <starpu.h>

#ifndef PLAIT_STARPU_INIT_H
#define PLAIT_STARPU_INIT_H

#ifdef __cplusplus
extern "C" {
#endif

/* Start from starpu_conf_init. A count of -1 means all that the machine has. */
struct starpu_conf {
  int magic;
  int will_use_mpi;
  const char* sched_policy_name;
  struct starpu_sched_policy* sched_policy; /* One of the predefined policies. */
  void (*sched_policy_callback)(unsigned sched_ctx);
  int precedence_over_environment_variables;

  int ncpus;
  int reserve_ncpus;
  int ncuda;
  int nhip;
  int nopencl;
  int nmax_fpga;
  int nmpi_ms;
  int ntcpip_ms;

  unsigned use_explicit_workers_bindid;
  unsigned workers_bindid[STARPU_NMAXWORKERS];
  unsigned use_explicit_workers_cuda_gpuid;
  unsigned workers_cuda_gpuid[STARPU_NMAXWORKERS];
  unsigned use_explicit_workers_opencl_gpuid;
  unsigned workers_opencl_gpuid[STARPU_NMAXWORKERS];

  int calibrate;
  int single_combined_worker;
  int global_sched_ctx_min_priority;
  int global_sched_ctx_max_priority;

  /* These tune parts of StarPU that Plait does not have. They change no result. */
  int bus_calibrate;
  int data_locality_enforce;
  int disable_asynchronous_copy;
  int disable_asynchronous_cuda_copy;
  int disable_asynchronous_opencl_copy;
  int enable_map;
  uint64_t trace_buffer_size;
  int catch_signals;
  unsigned driver_spinning_backoff_min;
  unsigned driver_spinning_backoff_max;
};

int starpu_conf_init(struct starpu_conf* conf);
int starpu_conf_noworker(struct starpu_conf* conf);

/* Calls are counted: the first starts the runtime, and the last starpu_shutdown stops it. */
int starpu_init(struct starpu_conf* conf);
int starpu_initialize(struct starpu_conf* conf, int* argc, char*** argv);
int starpu_is_initialized(void);
void starpu_wait_initialized(void);
void starpu_shutdown(void);

/* No kernel starts between these two. They nest. */
void starpu_pause(void);
void starpu_resume(void);
int starpu_is_paused(void);

int starpu_asynchronous_copy_disabled(void);
int starpu_asynchronous_cuda_copy_disabled(void);
int starpu_asynchronous_opencl_copy_disabled(void);
int starpu_map_enabled(void);

void starpu_get_version(int* major, int* minor, int* release);

#ifdef __cplusplus
}
#endif

#endif
