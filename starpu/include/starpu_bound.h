/* A lower bound on the time of the tasks that are submitted between start and stop. */
#include <starpu.h>

#ifndef PLAIT_STARPU_BOUND_H
#define PLAIT_STARPU_BOUND_H

#ifdef __cplusplus
extern "C" {
#endif

/* The bound shares out the work among the workers. It leaves out dependencies and priorities, so
 * `deps` only adds the graph for starpu_bound_print_dot. */
void starpu_bound_start(int deps, int prio);
void starpu_bound_stop(void);

/* In milliseconds. Tasks may be split between workers, so both results are the same. */
void starpu_bound_compute(double* res, double* integer_res, int integer);
void starpu_bound_print(FILE* output, int integer);

/* The linear program behind the bound, for lp_solve and in free MPS format. */
void starpu_bound_print_lp(FILE* output);
void starpu_bound_print_mps(FILE* output);
/* The tasks, and the dependencies that their accesses imply. */
void starpu_bound_print_dot(FILE* output);

#ifdef __cplusplus
}
#endif

#endif
