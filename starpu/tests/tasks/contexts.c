/* Scheduling contexts. */
#include "common.h"

static atomic_int runs[3];

static void count_run(void** buffers, void* argument) {
  (void)buffers;
  (void)argument;
  ++runs[starpu_worker_get_id_check()];
}
static struct starpu_codelet counting = {.cpu_funcs = {count_run}};

static unsigned context_of(int worker) {
  return starpu_sched_ctx_create(&worker, 1, "one", STARPU_SCHED_CTX_POLICY_NAME, "eager", 0);
}

TEST(Contexts, KeepTasksOnTheirWorkers) {
  start();
  unsigned first = context_of(0);
  unsigned second = context_of(1);
  CHECK(starpu_sched_ctx_contains_worker(1, second) && !starpu_sched_ctx_contains_worker(1, first));
  for (int i = 0; i < 30; ++i) CHECK_OK(starpu_task_insert(&counting, STARPU_SCHED_CTX, first, 0));
  starpu_sched_ctx_set_context(&second);
  CHECK_EQ(starpu_sched_ctx_get_context(), second);
  for (int i = 0; i < 20; ++i) CHECK_OK(starpu_task_insert(&counting, 0));
  starpu_task_wait_for_all_in_ctx(first);
  CHECK_EQ(runs[0], 30);
  starpu_task_wait_for_all();
  CHECK_EQ(runs[1], 20);
  starpu_sched_ctx_delete(first);
  starpu_sched_ctx_delete(second);
  starpu_shutdown();
}

TEST(Contexts, KeepTasksUntilTheyGetAWorker) {
  start();
  unsigned empty =
      starpu_sched_ctx_create(NULL, 0, "empty", STARPU_SCHED_CTX_POLICY_NAME, "eager", 0);
  CHECK_OK(starpu_task_insert(&counting, STARPU_SCHED_CTX, empty, 0));
  linger();
  CHECK_EQ(runs[0] + runs[1], 0);
  int worker = 1;
  starpu_sched_ctx_add_workers(&worker, 1, empty);
  starpu_task_wait_for_all();
  CHECK_EQ(runs[1], 1);
  starpu_sched_ctx_delete(empty);
  starpu_shutdown();
}

TEST(Contexts, LeaveTheirWorkersToTheirInheritor) {
  start();
  unsigned first = context_of(0);
  unsigned second = context_of(1);
  starpu_sched_ctx_set_inheritor(second, first);
  starpu_sched_ctx_delete(second);
  CHECK_EQ(starpu_sched_ctx_get_nworkers(first), 2);
  starpu_sched_ctx_delete(first);
  starpu_shutdown();
}

TEST(Contexts, HaveTheirOwnPrioritiesAndData) {
  start();
  unsigned id = starpu_sched_ctx_create(
      NULL, -1, "all", STARPU_SCHED_CTX_POLICY_NAME, "prio", STARPU_SCHED_CTX_POLICY_MIN_PRIO, -2,
      STARPU_SCHED_CTX_POLICY_MAX_PRIO, 5, STARPU_SCHED_CTX_USER_DATA, &counting, 0);
  CHECK_EQ(starpu_sched_ctx_get_nworkers(id), 2);
  CHECK(starpu_sched_ctx_get_min_priority(id) == -2 && starpu_sched_ctx_get_max_priority(id) == 5);
  CHECK(starpu_sched_ctx_get_user_data(id) == &counting);
  starpu_sched_ctx_delete(id);
  starpu_shutdown();
}

TEST(WorkerLists, HoldEachWorkerOnce) {
  struct starpu_worker_collection list = starpu_worker_list;
  struct starpu_sched_ctx_iterator at;
  list.init(&list);
  CHECK(list.add(&list, 3) == 3 && list.add(&list, 5) == 5 && list.add(&list, 3) == -1);
  CHECK_EQ(list.remove(&list, 3), 3);
  list.init_iterator(&list, &at);
  CHECK(list.has_next(&list, &at) && list.get_next(&list, &at) == 5 && !list.has_next(&list, &at));
  list.deinit(&list);
}

#if ON_PLAIT
TEST(Contexts, WithoutAPolicyGiveEachTaskAllWorkers) {
  start_with(3, 0, 0);
  int workers[] = {2, 1};
  unsigned led = starpu_sched_ctx_create(workers, 2, "led", 0);
  unsigned awake = starpu_sched_ctx_create(workers, 2, "awake", STARPU_SCHED_CTX_AWAKE_WORKERS, 0);
  for (int i = 0; i < 10; ++i) {
    CHECK_OK(starpu_task_insert(&counting, STARPU_SCHED_CTX, led, 0));
    CHECK_OK(starpu_task_insert(&counting, STARPU_SCHED_CTX, awake, 0));
  }
  starpu_task_wait_for_all();
  CHECK(runs[0] == 0 && runs[1] == 10 && runs[2] == 20);
  starpu_shutdown();
}

TEST(Contexts, IncludeTheFirstWhichCanLoseWorkers) {
  start();
  int worker = 0;
  starpu_sched_ctx_remove_workers(&worker, 1, 0);
  for (int i = 0; i < 50; ++i) CHECK_OK(starpu_task_insert(&counting, 0));
  starpu_task_wait_for_all();
  CHECK_EQ(runs[1], 50);
  starpu_shutdown();
}

static void* submit_and_linger(void* context) {
  CHECK_OK(starpu_task_insert(&counting, STARPU_SCHED_CTX, *(unsigned*)context, 0));
  linger();
  CHECK_EQ(runs[1], 0);
  return runs;
}

TEST(Contexts, StandStillForParallelCode) {
  start();
  unsigned id = context_of(1);
  CHECK(starpu_sched_ctx_exec_parallel_code(submit_and_linger, &id, id) == runs);
  starpu_sched_ctx_delete(id);
  CHECK_EQ(runs[1], 1);
  starpu_shutdown();
}

#ifdef STARPU_PARALLEL_WORKER
static atomic_int team_sizes;

static void add_team_size(void* argument) {
  (void)argument;
  team_sizes += (int)starpu_sched_ctx_get_nworkers(starpu_task_get_current()->sched_ctx);
}

static void expect_own_team(void** buffers, void* argument) {
  CHECK_EQ(starpu_combined_worker_get_size(), starpu_worker_get_id() == 0 ? 1 : 2);
  count_run(buffers, argument);
}

TEST(ParallelWorkers, GiveTasksThatAreMarkedATeam) {
  struct starpu_codelet cl = {.cpu_funcs = {expect_own_team}};
  start_with(3, 0, 0);
  struct starpu_parallel_worker_config* teams =
      starpu_parallel_worker_init(HWLOC_OBJ_MACHINE, STARPU_PARALLEL_WORKER_CREATE_FUNC,
                                  add_team_size, STARPU_PARALLEL_WORKER_NB, 2,
                                  STARPU_PARALLEL_WORKER_NEW, STARPU_PARALLEL_WORKER_NCORES, 1, 0);
  CHECK(teams != NULL);
  for (int i = 0; i < 40; ++i) CHECK_OK(starpu_task_insert(&cl, STARPU_POSSIBLY_PARALLEL, 1, 0));
  CHECK_OK(starpu_parallel_worker_shutdown(teams));
  CHECK(runs[0] + runs[1] == 40 && runs[2] == 0);
  CHECK_EQ(team_sizes, 3);
  CHECK_EQ(starpu_sched_ctx_get_context(), STARPU_NMAX_SCHED_CTXS);
  starpu_shutdown();
}
#endif

TEST_ABORTS(Contexts, MustExist, "there is no context 3") {
  start();
  starpu_task_insert(&counting, STARPU_SCHED_CTX, 3, 0);
}

enum { BUSY_RUNS = 20000 };
static atomic_int has_outlasted;

static void outlast_others(void** buffers, void* argument) {
  (void)buffers;
  (void)argument;
  await_at_least(&runs[1], BUSY_RUNS);
  has_outlasted = 1;
}

TEST(Contexts, DoNotEndAWaitForTheFirstByEndingTheirOwnTasks) {
  struct starpu_codelet slow = {.cpu_funcs = {outlast_others}};
  start();
  const unsigned busy = context_of(1);
  starpu_pause();
  CHECK_OK(starpu_task_insert(&slow, STARPU_EXECUTE_ON_WORKER, 0, 0));
  for (int i = 0; i < BUSY_RUNS; ++i)
    CHECK_OK(starpu_task_insert(&counting, STARPU_SCHED_CTX, busy, 0));
  const unsigned empty =
      starpu_sched_ctx_create(NULL, 0, "empty", STARPU_SCHED_CTX_POLICY_NAME, "eager", 0);
  CHECK_OK(starpu_task_insert(&noting, STARPU_SCHED_CTX, empty, 0));
  starpu_resume();
  starpu_task_wait_for_all_in_ctx(0);
  CHECK(has_outlasted);
  starpu_shutdown();
}
#endif
