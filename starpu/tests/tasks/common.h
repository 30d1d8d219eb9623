/* Kernels and waits for the tests of tasks. */
#ifndef PLAIT_STARPU_TESTS_TASKS_COMMON_H
#define PLAIT_STARPU_TESTS_TASKS_COMMON_H

#include <stdatomic.h>

#include "check.h"

/* Events go into one string, in the order in which they happen. */
void note(char event);
const char* notes(void);
#define CHECK_NOTES(wanted) CHECK(strcmp(notes(), wanted) == 0)
/* These take an event, made with EVENT, as their argument. */
#define EVENT(letter) ((void*)(uintptr_t)(letter))
void note_in_callback(void* event);
extern struct starpu_codelet noting;
struct starpu_task* noting_task(char event);

/* Adds 1 to an int. */
extern struct starpu_codelet increment;
starpu_data_handle_t int_handle(int* value);
#define INT_IN(buffer) (*(int*)STARPU_VARIABLE_GET_PTR(buffer))

/* Fails the case only after a time that nothing but a hang exceeds. */
void await_at_least(atomic_int* counter, int value);
/* Gives a runtime that is about to do something wrong the time to do it. */
void linger(void);

#endif
