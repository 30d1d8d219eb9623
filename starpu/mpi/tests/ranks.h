/* Cases that run on all ranks of a job, of which there are at least three. Starting a job takes
 * long, so one runs them all, each between a starpu_mpi_init_conf and a starpu_mpi_shutdown. */
#ifndef PLAIT_STARPU_MPI_TESTS_RANKS_H
#define PLAIT_STARPU_MPI_TESTS_RANKS_H

#include <starpu_mpi.h>

#include "check.h"

#define WORLD MPI_COMM_WORLD

extern int rank, ranks;

/* Whether the program may call MPI while messages are under way. ThreadSanitizer cannot see how MPI
 * orders its threads, so that build tests the other way, with MPI_THREAD_SERIALIZED. */
#ifdef __SANITIZE_THREAD__
#define MAY_CALL_MPI 0
#else
#define MAY_CALL_MPI 1
#endif

/* It waits for no message. */
void barrier(void);

void add_case(const char* name, void (*body)(void));

#define ON_RANKS(family, behaviour)                                           \
  static void family##_##behaviour(void);                                     \
  __attribute__((constructor)) static void add_##family##_##behaviour(void) { \
    add_case(#family "." #behaviour, family##_##behaviour);                   \
  }                                                                           \
  static void family##_##behaviour(void)

/* Initialises MPI too, unless that has been done. */
void start_ranks(void);

/* A variable with this value, in memory that lasts as long as the case. */
starpu_data_handle_t number(long value);
/* The same with an owner and a tag. It has no value on other ranks. */
starpu_data_handle_t owned(long value, int owner);
long value_of(starpu_data_handle_t handle);
void set_value(starpu_data_handle_t handle, long value);
void check_on_owner(starpu_data_handle_t handle, long value);

/* Adds all other variables to the first, which is RW. Each counts its runs on this rank. */
extern struct starpu_codelet add;
extern int runs;

void count_call(void* counter);

#endif
