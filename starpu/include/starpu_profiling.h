/* Times of tasks and workers, and the traffic between memory nodes. */
#include <starpu.h>

#ifndef PLAIT_STARPU_PROFILING_H
#define PLAIT_STARPU_PROFILING_H

#include <time.h>

#ifdef __cplusplus
extern "C" {
#endif

#define STARPU_PROFILING_DISABLE 0
#define STARPU_PROFILING_ENABLE 1

/* Returns the former status. Enabling resets all counts. */
int starpu_profiling_status_set(int status);
int starpu_profiling_status_get(void);
/* Resets the counts, and enables profiling if STARPU_PROFILING asks for it. */
void starpu_profiling_init(void);

/* On the clock of starpu_timing_now. Plait does not time its own steps, so those before the kernel
 * are all at `start_time`, and the release is at `end_time`. */
struct starpu_profiling_task_info {
  struct timespec submit_time;
  struct timespec push_start_time, push_end_time;
  struct timespec pop_start_time, pop_end_time;
  struct timespec acquire_data_start_time, acquire_data_end_time;
  struct timespec start_time, end_time;
  struct timespec release_data_start_time, release_data_end_time;
  struct timespec callback_start_time, callback_end_time;
  int workerid;
  /* Zero, unless a kernel fills them in. */
  uint64_t used_cycles, stall_cycles;
  double energy_consumed;
};

/* All time outside kernels and callbacks counts as sleep. */
struct starpu_profiling_worker_info {
  struct timespec start_time, total_time;
  struct timespec executing_time, callback_time, waiting_time, sleeping_time, scheduling_time;
  struct timespec all_executing_time, all_callback_time, all_waiting_time, all_sleeping_time,
      all_scheduling_time;
  int executed_tasks;
  uint64_t used_cycles, stall_cycles;
  double energy_consumed;
  double flops;
};

struct starpu_profiling_bus_info {
  struct timespec start_time, total_time;
  long long transferred_bytes;
  int transfer_count;
};

/* Each of these two gives the counts since its last call. `info` may be null. */
int starpu_profiling_worker_get_info(int workerid, struct starpu_profiling_worker_info* info);
int starpu_bus_get_profiling_info(int busid, struct starpu_profiling_bus_info* info);

/* A bus is one direction between main memory and a device. The id is -1 if there is none. */
int starpu_bus_get_count(void);
int starpu_bus_get_id(int src_node, int dst_node);
int starpu_bus_get_src(int busid);
int starpu_bus_get_dst(int busid);

/* These print to stderr if STARPU_BUS_STATS or STARPU_WORKER_STATS is set, as shutdown does. */
void starpu_profiling_bus_helper_display_summary(void);
void starpu_profiling_worker_helper_display_summary(void);

#define STARPU_NS_PER_S 1000000000
void starpu_timespec_clear(struct timespec* time);
void starpu_timespec_add(const struct timespec* a, const struct timespec* b, struct timespec* sum);
void starpu_timespec_sub(const struct timespec* a, const struct timespec* b,
                         struct timespec* difference);
void starpu_timespec_accumulate(struct timespec* total, const struct timespec* more);
#define starpu_timespec_cmp(a, b, relation) \
  ((a)->tv_sec != (b)->tv_sec ? (a)->tv_sec relation(b)->tv_sec : (a)->tv_nsec relation(b)->tv_nsec)
double starpu_timing_timespec_to_us(const struct timespec* time);
double starpu_timing_timespec_delay_us(const struct timespec* start, const struct timespec* end);

#ifdef __cplusplus
}
#endif

#endif
