/* Scheduling contexts: sets of workers to submit tasks to. Context 0 has all. */
#include <starpu.h>

#ifndef PLAIT_STARPU_SCHED_CTX_H
#define PLAIT_STARPU_SCHED_CTX_H

#ifdef __cplusplus
extern "C" {
#endif

/* For starpu_sched_ctx_create. In a context without a policy, each task has all CPU workers: the
 * first runs it while the others wait or, with AWAKE_WORKERS, all run it. */
#define STARPU_SCHED_CTX_POLICY_NAME (1 << 16)     /* string */
#define STARPU_SCHED_CTX_POLICY_STRUCT (2 << 16)   /* a predefined policy */
#define STARPU_SCHED_CTX_POLICY_MIN_PRIO (3 << 16) /* int */
#define STARPU_SCHED_CTX_POLICY_MAX_PRIO (4 << 16) /* int */
#define STARPU_SCHED_CTX_HIERARCHY_LEVEL (5 << 16) /* unsigned */
#define STARPU_SCHED_CTX_NESTED (6 << 16)          /* unsigned: the parent */
#define STARPU_SCHED_CTX_AWAKE_WORKERS (7 << 16)   /* nothing */
#define STARPU_SCHED_CTX_POLICY_INIT (8 << 16)     /* a function of the new id */
#define STARPU_SCHED_CTX_USER_DATA (9 << 16)       /* pointer */

/* A count of -1 means all workers. The keywords end with 0. */
unsigned starpu_sched_ctx_create(int* workerids, int nworkers, const char* name, ...);
/* Waits for the context's tasks, and gives its workers to its inheritor. */
void starpu_sched_ctx_delete(unsigned sched_ctx_id);
void starpu_sched_ctx_set_inheritor(unsigned sched_ctx_id, unsigned inheritor);
unsigned starpu_sched_ctx_get_inheritor(unsigned sched_ctx_id);
/* Once the context's tasks have ended, its inheritor gets its workers too. */
void starpu_sched_ctx_finished_submit(unsigned sched_ctx_id);
void starpu_sched_ctx_register_close_callback(unsigned sched_ctx_id,
                                              void (*close_callback)(unsigned, void*), void* args);

/* The context of this thread's tasks that name none. Unset, it is STARPU_NMAX_SCHED_CTXS. */
void starpu_sched_ctx_set_context(unsigned* sched_ctx_id);
unsigned starpu_sched_ctx_get_context(void);

void starpu_sched_ctx_add_workers(int* workerids, unsigned nworkers, unsigned sched_ctx_id);
void starpu_sched_ctx_remove_workers(int* workerids, unsigned nworkers, unsigned sched_ctx_id);
unsigned starpu_sched_ctx_get_nworkers(unsigned sched_ctx_id);
/* The caller frees the list. */
unsigned starpu_sched_ctx_get_workers_list(unsigned sched_ctx_id, int** workerids);
unsigned starpu_sched_ctx_get_nshared_workers(unsigned sched_ctx_id, unsigned sched_ctx_id2);
unsigned starpu_sched_ctx_contains_worker(int workerid, unsigned sched_ctx_id);
unsigned starpu_sched_ctx_contains_type_of_worker(enum starpu_worker_archtype arch,
                                                  unsigned sched_ctx_id);
int starpu_sched_ctx_get_worker_rank(unsigned sched_ctx_id);
void starpu_sched_ctx_display_workers(unsigned sched_ctx_id, FILE* output);

unsigned starpu_sched_ctx_get_ctx_for_task(struct starpu_task* task);
unsigned starpu_sched_ctx_get_hierarchy_level(unsigned sched_ctx_id);
unsigned starpu_sched_ctx_has_starpu_scheduler(unsigned sched_ctx_id, unsigned* awake_workers);
struct starpu_sched_policy* starpu_sched_ctx_get_sched_policy(unsigned sched_ctx_id);
void (*starpu_sched_ctx_get_sched_policy_callback(unsigned sched_ctx_id))(unsigned);
void* starpu_sched_ctx_get_user_data(unsigned sched_ctx_id);
void starpu_sched_ctx_set_user_data(unsigned sched_ctx_id, void* user_data);
void* starpu_sched_ctx_get_policy_data(unsigned sched_ctx_id);
void starpu_sched_ctx_set_policy_data(unsigned sched_ctx_id, void* policy_data);

int starpu_sched_ctx_get_min_priority(unsigned sched_ctx_id);
int starpu_sched_ctx_get_max_priority(unsigned sched_ctx_id);
int starpu_sched_ctx_set_min_priority(unsigned sched_ctx_id, int min_prio);
int starpu_sched_ctx_set_max_priority(unsigned sched_ctx_id, int max_prio);
int starpu_sched_ctx_min_priority_is_set(unsigned sched_ctx_id);
int starpu_sched_ctx_max_priority_is_set(unsigned sched_ctx_id);

/* For code with threads of its own, such as OpenMP's. The first calls the function on this thread
 * while the context's CPU workers stand still. The caller frees the list of the second. */
void* starpu_sched_ctx_exec_parallel_code(void* (*func)(void*), void* param, unsigned sched_ctx_id);
void starpu_sched_ctx_get_available_cpuids(unsigned sched_ctx_id, int** cpuids, int* ncpuids);
void starpu_sched_ctx_bind_current_thread_to_cpuid(unsigned cpuid);

/* A set of worker ids, for the program's own use. Copy the functions from starpu_worker_list. */
struct starpu_sched_ctx_iterator {
  int cursor;
};
enum starpu_worker_collection_type { STARPU_WORKER_TREE, STARPU_WORKER_LIST };
struct starpu_worker_collection {
  int* workerids;
  unsigned nworkers;
  enum starpu_worker_collection_type type;
  unsigned (*has_next)(struct starpu_worker_collection*, struct starpu_sched_ctx_iterator*);
  int (*get_next)(struct starpu_worker_collection*, struct starpu_sched_ctx_iterator*);
  int (*add)(struct starpu_worker_collection*, int worker);    /* -1 if it is there already. */
  int (*remove)(struct starpu_worker_collection*, int worker); /* -1 if it is not there. */
  void (*init)(struct starpu_worker_collection*);
  void (*deinit)(struct starpu_worker_collection*);
  void (*init_iterator)(struct starpu_worker_collection*, struct starpu_sched_ctx_iterator*);
};
extern struct starpu_worker_collection starpu_worker_list;
/* The same: it too goes through the workers in the order in which they were added. */
extern struct starpu_worker_collection starpu_worker_tree;

#ifdef __cplusplus
}
#endif

#endif
