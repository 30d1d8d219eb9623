/* Workers. Their ids run from 0: CUDA devices, OpenCL devices, then CPU threads. */
#include <starpu.h>

#ifndef PLAIT_STARPU_WORKER_H
#define PLAIT_STARPU_WORKER_H

#ifdef __cplusplus
extern "C" {
#endif

unsigned starpu_worker_get_count(void);
int starpu_worker_get_count_by_type(enum starpu_worker_archtype type);
unsigned starpu_cpu_worker_get_count(void);
unsigned starpu_cuda_worker_get_count(void);
unsigned starpu_opencl_worker_get_count(void);
unsigned starpu_hip_worker_get_count(void);
unsigned starpu_mpi_ms_worker_get_count(void);
unsigned starpu_tcpip_ms_worker_get_count(void);

/* The calling thread's id. Outside a worker the first gives -1, and the second is an error. */
int starpu_worker_get_id(void);
unsigned starpu_worker_get_id_check(void);

enum starpu_worker_archtype starpu_worker_get_type(int id);
int starpu_worker_get_devid(int id);
int starpu_worker_get_devnum(int id);
int starpu_worker_get_subworkerid(int id);
void starpu_worker_get_name(int id, char* dst, size_t maxlen);
unsigned starpu_worker_get_memory_node(unsigned workerid);
unsigned starpu_worker_get_local_memory_node(void);

/* Returns -ERANGE if there are more than `maxsize`. */
unsigned starpu_worker_get_ids_by_type(enum starpu_worker_archtype type, int* workerids,
                                       unsigned maxsize);
int starpu_worker_get_by_type(enum starpu_worker_archtype type, int num);
int starpu_worker_get_by_devid(enum starpu_worker_archtype type, int devid);
int starpu_worker_get_devids(enum starpu_worker_archtype type, int* devids, int num);
int starpu_worker_get_stream_workerids(unsigned devid, int* workerids,
                                       enum starpu_worker_archtype type);

unsigned starpu_worker_archtype_is_valid(enum starpu_worker_archtype type);
enum starpu_worker_archtype starpu_arch_mask_to_worker_archtype(unsigned mask);
const char* starpu_worker_get_type_as_string(enum starpu_worker_archtype type);
const char* starpu_worker_get_type_as_env_var(enum starpu_worker_archtype type);
enum starpu_worker_archtype starpu_worker_get_type_from_string(const char* name);
enum starpu_node_kind starpu_worker_get_memory_node_kind(enum starpu_worker_archtype type);
enum starpu_worker_archtype starpu_memory_node_get_worker_archtype(enum starpu_node_kind kind);

void starpu_worker_display_all(FILE* output);
void starpu_worker_display_names(FILE* output, enum starpu_worker_archtype type);
void starpu_worker_display_count(FILE* output, enum starpu_worker_archtype type);
void starpu_topology_print(FILE* output);
void starpu_worker_wait_for_initialisation(void);

/* These call the function once on each worker, and wait. */
void starpu_execute_on_each_worker(void (*func)(void*), void* arg, uint32_t where);
void starpu_execute_on_each_worker_ex(void (*func)(void*), void* arg, uint32_t where,
                                      const char* name);
void starpu_execute_on_specific_workers(void (*func)(void*), void* arg, unsigned num_workers,
                                        unsigned* workers, const char* name);

/* A combined worker is several CPU workers that run one parallel task. Its id follows theirs. */
unsigned starpu_combined_worker_get_count(void);
unsigned starpu_worker_is_combined_worker(int id);
int starpu_combined_worker_assign_workerid(int nworkers, int workerid_array[]);
int starpu_combined_worker_get_description(int workerid, int* worker_size, int** combined_workerid);
void starpu_sched_find_all_worker_combinations(void);
/* For kernels. */
int starpu_combined_worker_get_id(void);
int starpu_combined_worker_get_size(void);
int starpu_combined_worker_get_rank(void);

#ifdef __cplusplus
}
#endif

#endif
