/* A small test framework for C and C++, which builds against Plait and against StarPU itself.
 *
 *   TEST(Tags, StayDoneUntilRestarted) { start(); ...; CHECK_EQ(count, 2); starpu_shutdown(); }
 *   TEST_ABORTS(Tasks, RefuseAWaitForADetachedTask, "starpu_task_wait") { ... }
 *
 * Each case runs in a process of its own, so it may set variables of the environment. */
#ifndef PLAIT_STARPU_TESTS_CHECK_H
#define PLAIT_STARPU_TESTS_CHECK_H

#include <starpu.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ON_PLAIT is 0 in the build against the system's StarPU, which has the names of 1.3 only. */

void add_test(const char* name, void (*body)(void), const char* last_words);
void check_that(int holds, const char* text, const char* file, int line);
void check_equal(long double got, long double wanted, const char* text, const char* file, int line);
void skip(const char* reason) __attribute__((noreturn));

/* These call starpu_init. The devices' forms skip the case if there is no such device. */
void start(void); /* two CPU workers, no device */
void start_with(int cpu_workers, int opencl_devices, int cuda_devices);

/* Before starting: models and binaries go to a new folder, which lasts as long as the case. */
void use_empty_store(void);

/* The body must abort, and on Plait the message must contain `last_words`. */
#define TEST_ABORTS(family, behaviour, last_words)                            \
  static void family##_##behaviour(void);                                     \
  __attribute__((constructor)) static void add_##family##_##behaviour(void) { \
    add_test(#family "." #behaviour, family##_##behaviour, last_words);       \
  }                                                                           \
  static void family##_##behaviour(void)
#define TEST(family, behaviour) TEST_ABORTS(family, behaviour, NULL)

/* A check that fails ends the case at once, from any thread. */
#define CHECK(condition) check_that((condition) ? 1 : 0, #condition, __FILE__, __LINE__)
#define CHECK_EQ(got, wanted) check_equal(got, wanted, #got, __FILE__, __LINE__)
#define CHECK_OK(call) check_equal(call, 0, #call, __FILE__, __LINE__)

#ifdef __cplusplus
}
#endif

#endif
