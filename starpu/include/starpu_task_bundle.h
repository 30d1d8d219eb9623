/* Tasks that are to run in the same place. */
#include <starpu.h>

#ifndef PLAIT_STARPU_TASK_BUNDLE_H
#define PLAIT_STARPU_TASK_BUNDLE_H

#ifdef __cplusplus
extern "C" {
#endif

typedef struct _starpu_task_bundle* starpu_task_bundle_t;

void starpu_task_bundle_create(starpu_task_bundle_t* bundle);
/* Returns -EPERM if the bundle is closed, and -EINVAL if the task has been submitted. */
int starpu_task_bundle_insert(starpu_task_bundle_t bundle, struct starpu_task* task);
/* Returns -ENOENT if the task is not in the bundle. */
int starpu_task_bundle_remove(starpu_task_bundle_t bundle, struct starpu_task* task);
/* A closed bundle is freed once it is empty. */
void starpu_task_bundle_close(starpu_task_bundle_t bundle);

#ifdef __cplusplus
}
#endif

#endif
