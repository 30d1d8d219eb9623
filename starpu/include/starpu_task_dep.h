/* Dependencies that data does not imply: between tasks, and between tags. */
#include <starpu.h>

#ifndef PLAIT_STARPU_TASK_DEP_H
#define PLAIT_STARPU_TASK_DEP_H

#ifdef __cplusplus
extern "C" {
#endif

/* The task starts after the others, each time that it is submitted. */
void starpu_task_declare_deps_array(struct starpu_task* task, unsigned ndeps,
                                    struct starpu_task* task_array[]);
void starpu_task_declare_deps(struct starpu_task* task, unsigned ndeps, ...);

/* The task may run at any time, but ends only after the others. */
void starpu_task_declare_end_deps_array(struct starpu_task* task, unsigned ndeps,
                                        struct starpu_task* task_array[]);
void starpu_task_declare_end_deps(struct starpu_task* task, unsigned ndeps, ...);
/* The task ends only after so many more calls of starpu_task_end_dep_release. */
void starpu_task_end_dep_add(struct starpu_task* task, int nb_deps);
void starpu_task_end_dep_release(struct starpu_task* task);

/* These list the tasks that follow directly, by declaration or by data. The second leaves out those
 * that have no kernel or are tied to a worker. */
int starpu_task_get_task_succs(struct starpu_task* task, unsigned ndeps,
                               struct starpu_task* task_array[]);
int starpu_task_get_task_scheduled_succs(struct starpu_task* task, unsigned ndeps,
                                         struct starpu_task* task_array[]);

/* A tag exists from its first mention. It is done once its task has ended, or it is notified. */
typedef uint64_t starpu_tag_t;

void starpu_tag_declare_deps(starpu_tag_t id, unsigned ndeps, ...);
void starpu_tag_declare_deps_array(starpu_tag_t id, unsigned ndeps, starpu_tag_t* array);
int starpu_tag_wait(starpu_tag_t id);
int starpu_tag_wait_array(unsigned ntags, starpu_tag_t* ids);
void starpu_tag_restart(starpu_tag_t id);
void starpu_tag_remove(starpu_tag_t id);
void starpu_tag_clear(void);
void starpu_tag_notify_from_apps(starpu_tag_t id);
void starpu_tag_notify_restart_from_apps(starpu_tag_t id);
struct starpu_task* starpu_tag_get_task(starpu_tag_t id);

#ifdef __cplusplus
}
#endif

#endif
