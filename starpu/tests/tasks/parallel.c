/* Tasks that have several CPU workers. */
#include <limits.h>

#include "common.h"

static atomic_int calls;
static atomic_int ranks;

static void count_call(void** buffers, void* wanted_size) {
  (void)buffers;
  const int size = starpu_combined_worker_get_size();
  CHECK(wanted_size == NULL || size == (intptr_t)wanted_size);
  ranks += starpu_combined_worker_get_rank();
  ++calls;
}

static struct starpu_codelet spmd = {
    .type = STARPU_SPMD, .max_parallelism = INT_MAX, .cpu_funcs = {count_call}};

static void insert_on(struct starpu_codelet* cl, int worker, int size) {
  CHECK_OK(starpu_task_insert(cl, STARPU_CL_ARGS_NFREE, EVENT(size), (size_t)0,
                              STARPU_EXECUTE_ON_WORKER, worker, 0));
}

TEST(ParallelTasks, HaveOneWorkerUnderAnOrdinaryPolicy) {
  start();
  insert_on(&spmd, -1, 1);
  starpu_task_wait_for_all();
  CHECK_EQ(calls, 1);
  CHECK_EQ(starpu_combined_worker_get_count(), 0);
  starpu_shutdown();
}

static void fill_own_share(void** buffers, void* argument) {
  (void)argument;
  int* values = (int*)STARPU_VECTOR_GET_PTR(buffers[0]);
  for (int i = starpu_combined_worker_get_rank(); i < 64; i += starpu_combined_worker_get_size())
    ++values[i];
}

TEST(ParallelTasks, ShareTheirData) {
  struct starpu_codelet cl = {.type = STARPU_SPMD,
                              .max_parallelism = INT_MAX,
                              .cpu_funcs = {fill_own_share},
                              .nbuffers = 1,
                              .modes = {STARPU_RW}};
  setenv("STARPU_SCHED", "peager", 1);
  start();
  int values[64] = {0};
  starpu_data_handle_t handle;
  starpu_vector_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)values, 64, sizeof(int));
  for (int i = 0; i < 20; ++i) CHECK_OK(starpu_task_insert(&cl, STARPU_RW, handle, 0));
  starpu_data_unregister(handle);
  for (int i = 0; i < 64; ++i) CHECK_EQ(values[i], 20);
  starpu_shutdown();
}

#if ON_PLAIT
TEST(ParallelTasks, GetTheLargestCombinedWorkerThatTheyCanUse) {
  struct starpu_codelet pair = {
      .type = STARPU_FORKJOIN, .max_parallelism = 3, .cpu_funcs = {count_call}};
  setenv("STARPU_SCHED", "pheft", 1);
  start_with(4, 0, 0);
  CHECK_EQ(starpu_combined_worker_get_count(), 3);
  insert_on(&spmd, -1, 4);
  insert_on(&pair, -1, 2);
  starpu_task_wait_for_all();
  CHECK_EQ(calls, 4 + 1);
  CHECK_EQ(ranks, 0 + 1 + 2 + 3);
  CHECK_EQ(starpu_task_insert(&pair, STARPU_EXECUTE_ON_WORKER, 6, 0), -ENODEV);
  starpu_shutdown();
}

TEST(ParallelTasks, DoNotDeadlockOnCombinedWorkersThatOverlap) {
  start_with(3, 0, 0);
  int pairs[3][2] = {{0, 1}, {1, 2}, {2, 0}};
  for (int i = 0; i < 3; ++i) CHECK_EQ(starpu_combined_worker_assign_workerid(2, pairs[i]), 3 + i);
  for (int i = 0; i < 150; ++i) {
    insert_on(&spmd, 3 + i % 3, 2);
    insert_on(&spmd, i % 3, 1);
  }
  starpu_task_wait_for_all();
  CHECK_EQ(calls, 450);
  starpu_shutdown();
}

static void pause_all(void* unused) {
  (void)unused;
  starpu_pause();
}

TEST(ParallelTasks, ThatHaveBegunGetTheirWorkersInAPause) {
  start();
  const int pair = starpu_combined_worker_assign_workerid(2, (int[]){0, 1});
  CHECK_OK(starpu_task_insert(&spmd, STARPU_EXECUTE_ON_WORKER, pair, STARPU_PROLOGUE_CALLBACK,
                              pause_all, 0));
  starpu_task_wait_for_all();
  CHECK_EQ(calls, 2);
  starpu_resume();
  starpu_shutdown();
}
#endif
