/* StarPU's policies by name, priorities, and who can run a task. */
#include <starpu.h>

#ifndef PLAIT_STARPU_SCHEDULER_H
#define PLAIT_STARPU_SCHEDULER_H

#ifdef __cplusplus
extern "C" {
#endif

/* It has no hooks, so a policy of the program's own fails to compile. */
struct starpu_sched_policy {
  const char* policy_name;
  const char* policy_description;
};

/* The array ends with null. */
struct starpu_sched_policy** starpu_sched_get_predefined_policies(void);
struct starpu_sched_policy* starpu_sched_get_sched_policy(void);
struct starpu_sched_policy* starpu_sched_get_sched_policy_in_ctx(unsigned sched_ctx_id);

/* The range that the current context announces. Any int is a valid priority. */
int starpu_sched_get_min_priority(void);
int starpu_sched_get_max_priority(void);
int starpu_sched_set_min_priority(int min_prio);
int starpu_sched_set_max_priority(int max_prio);
#define STARPU_MIN_PRIO (starpu_sched_get_min_priority())
#define STARPU_MAX_PRIO (starpu_sched_get_max_priority())
#define STARPU_DEFAULT_PRIO 0

int starpu_worker_can_execute_task(unsigned workerid, struct starpu_task* task, unsigned nimpl);
int starpu_worker_can_execute_task_impl(unsigned workerid, struct starpu_task* task,
                                        unsigned* impl_mask);
int starpu_worker_can_execute_task_first_impl(unsigned workerid, struct starpu_task* task,
                                              unsigned* nimpl);
int starpu_combined_worker_can_execute_task(unsigned workerid, struct starpu_task* task,
                                            unsigned nimpl);
unsigned starpu_worker_type_can_execute_task(enum starpu_worker_archtype worker_type,
                                             const struct starpu_task* task);

#ifdef __cplusplus
}
#endif

#endif
