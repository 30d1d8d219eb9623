/* The program's own access. */
#include <pthread.h>

#include "kernels.h"

static unsigned value;
static starpu_data_handle_t x;

static void begin(void) {
  start();
  x = variable_at(&value);
}

static void end(unsigned wanted) {
  starpu_data_unregister(x);
  CHECK_EQ(value, wanted);
  starpu_shutdown();
}

static void double_and_release(void* argument) {
  (void)argument;
  value *= 2;
  starpu_data_release(x);
}

TEST(Acquire, IsOrderedLikeATask) {
  begin();
  affine(STARPU_CPU, x, STARPU_RW, 1, 5);
  CHECK_OK(starpu_data_acquire(x, STARPU_RW));
  affine(STARPU_CPU, x, STARPU_RW, 10, 0);
  CHECK_EQ(value++, 5);
  starpu_data_release(x);
  end(60);
}

TEST(Acquire, LetsReadersIn) {
  begin();
  value = 7;
  CHECK_OK(starpu_data_acquire(x, STARPU_R));
  CHECK_OK(starpu_data_acquire(x, STARPU_R));
  CHECK_EQ(sum_of(x), 7);
  starpu_task_wait_for_all();
  starpu_data_release(x);
  starpu_data_release(x);
  end(7);
}

TEST(Acquire, CallsBackInItsTurn) {
  begin();
  for (int i = 0; i < 10; ++i) {
    affine(STARPU_CPU, x, STARPU_RW, 1, 1);
    CHECK_OK(starpu_data_acquire_cb(x, STARPU_RW, double_and_release, NULL));
  }
  end(2046);
}

TEST(Acquire, WithACallbackLastsUntilTheRelease) {
  begin();
  int granted = 0;
  CHECK_OK(starpu_data_acquire_cb(x, STARPU_W, set_flag, &granted));
  affine(STARPU_CPU, x, STARPU_RW, 3, 0);
  await_flag(&granted);
  value = 4;
  starpu_data_release(x);
  end(12);
}

TEST(Acquire, TriesWithoutWaiting) {
  begin();
  struct starpu_task* task = affine_task(STARPU_CPU, x, STARPU_RW, 1, 1);
  task->use_tag = 1;
  task->tag_id = 2;
  starpu_tag_declare_deps(2, 1, (starpu_tag_t)1);
  CHECK_OK(starpu_task_submit(task));
  CHECK_EQ(starpu_data_acquire_try(x, STARPU_R), -EAGAIN);
  starpu_tag_notify_from_apps(1);
  starpu_task_wait_for_all();
  CHECK_OK(starpu_data_acquire_try(x, STARPU_R));
  CHECK_EQ(value, 1);
  starpu_data_release(x);
  end(1);
}

TEST(Acquire, OutOfTurnOvertakesATaskThatWaits) {
  begin();
  value = 1;
  struct starpu_task* task = affine_task(STARPU_CPU, x, STARPU_RW, 1, 10);
  task->use_tag = 1;
  task->tag_id = 2;
  starpu_tag_declare_deps(2, 1, (starpu_tag_t)1);
  CHECK_OK(starpu_task_submit(task));
  int granted = 0;
  CHECK_OK(starpu_data_acquire_cb_sequential_consistency(x, STARPU_RW, set_flag, &granted, 0));
  await_flag(&granted);
  /* The task is now ready, but must not run before the release. */
  starpu_tag_notify_from_apps(1);
  starpu_sleep(0.01f);
  double_and_release(NULL);
  end(12);
}

#if ON_PLAIT

TEST(Acquire, DowngradingLetsReadersInButNoWriter) {
  begin();
  CHECK_OK(starpu_data_acquire(x, STARPU_RW));
  value = 5;
  unsigned seen = 0;
  int has_read = 0;
  sum_up(STARPU_CPU, x, &seen);
  struct starpu_task* marker = starpu_task_create_sync(x, STARPU_R);
  marker->callback_func = set_flag;
  marker->callback_arg = &has_read;
  CHECK_OK(starpu_task_submit(marker));
  affine(STARPU_CPU, x, STARPU_W, 0, 9);
  starpu_data_release_to(x, STARPU_R);
  await_flag(&has_read);
  starpu_sleep(0.01f);
  CHECK_EQ(value, 5);
  starpu_data_release(x);
  end(9);
  CHECK_EQ(seen, 5);
}

static void add_and_release(void* argument) {
  (void)argument;
  ++value;
  starpu_data_release(x);
}

TEST(Acquire, ALongChainOfCallbacksNeedsNoStack) {
  begin();
  CHECK_OK(starpu_data_acquire(x, STARPU_RW));
  for (int i = 0; i < 100000; ++i)
    CHECK_OK(starpu_data_acquire_cb(x, STARPU_RW, add_and_release, NULL));
  starpu_data_release(x);
  end(100000);
}

static void try_to_read(void* result) {
  *(int*)result = starpu_data_acquire_try(x, STARPU_R);
  if (*(int*)result == 0) starpu_data_release(x);
}

TEST(Acquire, TriesInACallbackWithoutWaitingForTheInitCodelet) {
  start_with(1, 0, 0);
  x = vector_at(NULL, 1);
  starpu_data_set_reduction_methods(x, &add_codelet, &zero_codelet);
  starpu_data_handle_t other = variable_at(&value);
  int result = 1;
  struct starpu_task* task = affine_task(STARPU_CPU, other, STARPU_RW, 1, 1);
  task->callback_func = try_to_read;
  task->callback_arg = &result;
  CHECK_OK(starpu_task_submit(task));
  starpu_task_wait_for_all();
  CHECK(result == -EAGAIN || result == 0);
  try_to_read(&result);
  CHECK_OK(result);
  CHECK_EQ(sum_of(x), 0);
  starpu_data_unregister(other);
  end(1);
}

TEST(Acquire, TriesInTheCallbackOfAnotherAcquisition) {
  begin();
  int result = 1;
  CHECK_OK(starpu_data_acquire_cb(x, STARPU_R, try_to_read, &result));
  starpu_task_wait_for_all();
  CHECK_OK(result);
  starpu_data_release(x);
  end(0);
}

TEST(Acquire, ManyReadsDoNotHoldUpAWaitForAll) {
  begin();
  for (int i = 0; i < 40; ++i) CHECK_OK(starpu_data_acquire(x, STARPU_R));
  for (int i = 0; i < 30; ++i) CHECK_EQ(sum_of(x), 0);
  starpu_task_wait_for_all();
  for (int i = 0; i < 40; ++i) starpu_data_release(x);
  end(0);
}

static void* release_it(void* handle) {
  starpu_data_release(handle);
  return NULL;
}

TEST(Acquire, EndsAWriteThroughBeforeAnotherThreadUnregisters) {
  start();
  for (unsigned round = 0; round < 100; ++round) {
    starpu_data_handle_t handle = vector_at(NULL, 4);
    starpu_data_set_wt_mask(handle, 1U << STARPU_MAIN_RAM);
    CHECK_OK(starpu_data_acquire(handle, STARPU_W));
    pthread_t thread;
    CHECK_OK(pthread_create(&thread, NULL, release_it, handle));
    for (volatile unsigned spin = 0; spin < 300 * round;) ++spin;
    starpu_data_unregister(handle);
    pthread_join(thread, NULL);
  }
  starpu_task_wait_for_all();
  CHECK_EQ(starpu_memory_get_used(STARPU_MAIN_RAM), 0);
  starpu_shutdown();
}

TEST_ABORTS(Acquire, RefusesAReleaseWithoutIt, "starpu_data_release: ") {
  begin();
  starpu_data_release(x);
}

static void acquire_again(void* argument) { starpu_data_acquire(argument, STARPU_R); }

TEST_ABORTS(Acquire, RefusesToWaitInACallback, "starpu_data_acquire: it waits") {
  begin();
  starpu_data_acquire_cb(x, STARPU_R, acquire_again, x);
  end(0);
}

#endif
