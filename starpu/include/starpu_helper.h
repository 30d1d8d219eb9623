/* Binding threads. A CPU's id is its place among those that the process may use. */
#include <starpu.h>

#ifndef PLAIT_STARPU_HELPER_H
#define PLAIT_STARPU_HELPER_H

#ifdef STARPU_HAVE_HWLOC
#include <hwloc.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* A worker has a CPU in name, and is bound to it only if the program chooses the CPUs. */
int starpu_worker_get_bindid(int workerid);
void starpu_display_bindings(void);
int starpu_cpu_os_index(int cpuid);
int starpu_get_pu_os_index(unsigned logical_index);

/* A thread that computes needs a CPU to itself. Others can share one. */
#define STARPU_THREAD_ACTIVE 1
unsigned starpu_get_next_bindid(unsigned flags, unsigned* preferred, unsigned npreferred);

/* Returns -1 if the thread is active and its CPU is a worker's. */
int starpu_bind_thread_on(int cpuid, unsigned flags, const char* name);
void starpu_bind_thread_on_cpu(int cpuid);
void starpu_bind_thread_on_worker(unsigned workerid);
/* Gives the thread the CPUs that the caller of starpu_init had. */
void starpu_bind_thread_on_main(void);

#ifdef STARPU_HAVE_HWLOC
/* The caller frees the set, but not the topology. */
hwloc_cpuset_t starpu_worker_get_hwloc_cpuset(int workerid);
hwloc_topology_t starpu_get_hwloc_topology(void);
#endif

#ifdef __cplusplus
}
#endif

#endif
