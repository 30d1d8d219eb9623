/* Starting, stopping and pausing, and the workers. */
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"

static int init_with(int cpus, int beats_environment) {
  struct starpu_conf conf;
  starpu_conf_init(&conf);
  conf.ncpus = cpus;
  conf.ncuda = conf.nopencl = 0;
  conf.precedence_over_environment_variables = beats_environment;
  return starpu_init(&conf);
}

TEST(Start, IsCounted) {
  CHECK(!starpu_is_initialized());
  CHECK_OK(init_with(1, 0));
  CHECK_OK(init_with(2, 0));
  CHECK_EQ(starpu_worker_get_count(), 1);
  starpu_shutdown();
  CHECK(starpu_is_initialized());
  starpu_shutdown();
  CHECK(!starpu_is_initialized());
  CHECK_OK(init_with(2, 0));
  CHECK_EQ(starpu_worker_get_count(), 2);
  starpu_shutdown();
}

TEST(Start, RefusesNoWorkersAndARawConfiguration) {
  CHECK_EQ(init_with(0, 0), -ENODEV);
  struct starpu_conf raw = {0};
  CHECK_EQ(starpu_init(&raw), -EINVAL);
}

TEST(Start, LetsTheEnvironmentWinUnlessToldOtherwise) {
  setenv("STARPU_NCPU", "2", 1);
  for (int beats = 0; beats < 2; ++beats) {
    CHECK_OK(init_with(1, beats));
    CHECK_EQ(starpu_cpu_worker_get_count(), beats ? 1 : 2);
    starpu_shutdown();
  }
}

TEST(Start, RunsTasksUnderEachCommonPolicy) {
  const char* names[] = {"eager", "prio", "lws", "random", "dmda"};
  for (int i = 0; i < 5; ++i) {
    setenv("STARPU_SCHED", names[i], 1);
    start();
    CHECK(strcmp(starpu_sched_ctx_get_sched_policy(0)->policy_name, names[i]) == 0);
    CHECK_OK(starpu_task_submit(noting_task('a')));
    starpu_task_wait_for_all();
    starpu_shutdown();
  }
  CHECK_NOTES("aaaaa");
}

TEST(Shutdown, RunsReadyTasksAndLeavesBlockedOnes) {
  static struct starpu_task blocked;
  start();
  starpu_task_init(&blocked);
  blocked.cl = &noting;
  blocked.cl_arg = EVENT('x');
  blocked.use_tag = 1;
  blocked.tag_id = 1;
  starpu_tag_declare_deps(1, 1, (starpu_tag_t)2);
  CHECK_OK(starpu_task_submit(&blocked));
  CHECK_OK(starpu_task_submit(noting_task('a')));
  starpu_shutdown();
  CHECK_NOTES("a");
}

#if ON_PLAIT /* StarPU hangs. */
/* Returns in a child, which has no workers. The parent ends as the child does. */
static void go_on_in_a_child(void) {
  start();
  starpu_task_wait_for_no_ready();
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    return;
  }
  int status = 0;
  CHECK_EQ(waitpid(child, &status, 0), child);
  if (WIFSIGNALED(status)) raise(WTERMSIG(status));
  exit(WEXITSTATUS(status));
}

static void* do_nothing(void* argument) { return argument; }

TEST_ABORTS(ForkedChild, CannotWaitForATag, "fork()") {
  go_on_in_a_child();
  starpu_tag_declare_deps(1, 1, (starpu_tag_t)2);
  starpu_tag_wait(1);
}

TEST_ABORTS(ForkedChild, CannotWaitForACountOfTasks, "fork()") {
  go_on_in_a_child();
  CHECK_OK(starpu_task_submit(noting_task('a')));
  starpu_task_wait_for_n_submitted(0);
}

TEST_ABORTS(ForkedChild, CannotStopTheWorkersForParallelCode, "fork()") {
  go_on_in_a_child();
  starpu_sched_ctx_exec_parallel_code(do_nothing, NULL, 0);
}

TEST(ForkedChild, EndsThroughAHandlerThatShutsDown) {
  CHECK_OK(atexit(starpu_shutdown));
  go_on_in_a_child();
  CHECK(starpu_is_initialized());
}

static void exit_in_kernel(void** buffers, void* argument) {
  (void)buffers, (void)argument;
  exit(0);
}

TEST(Shutdown, AtExitLetsATaskExit) {
  static struct starpu_codelet exiting = {.cpu_funcs = {exit_in_kernel}};
  start();
  CHECK_OK(atexit(starpu_shutdown));
  CHECK_OK(starpu_task_insert(&exiting, 0));
  starpu_task_wait_for_all();
  CHECK(!"the task has ended the program");
}
#endif

TEST(Pause, HoldsTasksBackButNotData) {
  start();
  int value = 1;
  starpu_pause();
  linger();
  CHECK_OK(starpu_task_submit(noting_task('a')));
  starpu_data_handle_t handle = int_handle(&value);
  CHECK_OK(starpu_data_acquire(handle, STARPU_RW));
  starpu_data_release(handle);
  starpu_data_unregister(handle);
#if ON_PLAIT /* A worker of StarPU's pauses only once it has noticed. */
  linger();
  CHECK_NOTES("");
#endif
  starpu_resume();
  starpu_task_wait_for_all();
  CHECK_NOTES("a");
  starpu_shutdown();
}

TEST(Workers, AreNumberedAndTyped) {
  start();
  int ids[2];
  CHECK_EQ(starpu_worker_get_ids_by_type(STARPU_CPU_WORKER, ids, 2), 2);
  CHECK_EQ((int)starpu_worker_get_ids_by_type(STARPU_CPU_WORKER, ids, 1), -ERANGE);
  CHECK_EQ(starpu_worker_get_by_type(STARPU_CPU_WORKER, 1), 1);
  CHECK_EQ(starpu_worker_get_by_type(STARPU_CUDA_WORKER, 0), -1);
  CHECK_EQ(starpu_worker_get_type(1), STARPU_CPU_WORKER);
  CHECK_EQ(starpu_worker_get_memory_node(1), STARPU_MAIN_RAM);
  CHECK_EQ(starpu_worker_get_id(), -1);
  char name[32];
  starpu_worker_get_name(1, name, sizeof name);
  CHECK(strcmp(name, "CPU 1") == 0);
  starpu_shutdown();
}

static atomic_int visits[2];
static atomic_int arrivals;

static void visit_together(void* argument) {
  (void)argument;
  ++visits[starpu_worker_get_id_check()];
  ++arrivals;
  await_at_least(&arrivals, 2);
}

TEST(Workers, EachCallAFunctionSideBySide) {
  start();
  starpu_execute_on_each_worker(visit_together, NULL, STARPU_CPU | STARPU_CUDA);
  CHECK(visits[0] == 1 && visits[1] == 1);
  starpu_shutdown();
}

static void expect_worker(void** buffers, void* worker) {
  (void)buffers;
  CHECK_EQ(starpu_worker_get_id(), (intptr_t)worker);
  ++arrivals;
}
static void fail_in_kernel(void** buffers, void* argument) {
  CHECK(buffers == NULL && argument == &arrivals);
}
static int only_second_on_one(unsigned worker, struct starpu_task* task, unsigned implementation) {
  (void)task;
  return worker == 1 && implementation == 1;
}

TEST(Workers, GetTheTasksThatAreTiedToThem) {
  struct starpu_codelet tied = {.cpu_funcs = {expect_worker}};
  struct starpu_codelet choosy = {.can_execute = only_second_on_one,
                                  .cpu_funcs = {fail_in_kernel, expect_worker}};
  setenv("STARPU_SCHED", "eager", 1);
  start();
  uint32_t first_only = 1;
  for (int i = 0; i < 100; ++i) {
    CHECK_OK(starpu_task_insert(&tied, STARPU_CL_ARGS_NFREE, EVENT(i % 2), (size_t)0,
                                STARPU_EXECUTE_ON_WORKER, i % 2, 0));
    CHECK_OK(starpu_task_insert(&choosy, STARPU_CL_ARGS_NFREE, EVENT(1), (size_t)0, 0));
    struct starpu_task* masked = starpu_task_build(&tied, 0);
    masked->workerids = &first_only;
    masked->workerids_len = 1;
    CHECK_OK(starpu_task_submit(masked));
  }
  starpu_task_wait_for_all();
  CHECK_EQ(arrivals, 300);
  starpu_shutdown();
}

TEST(Workers, RunTasksInTheirGivenOrder) {
  start();
  for (const char* event = "cadb"; *event != 0; ++event) {
    struct starpu_task* task = noting_task(*event);
    task->execute_on_a_specific_worker = 1;
    task->workerid = 1;
    task->workerorder = *event - 'a' + 1;
    CHECK_OK(starpu_task_submit(task));
  }
  starpu_task_wait_for_all();
  CHECK_NOTES("abcd");
  starpu_shutdown();
}

#if ON_PLAIT
static void expect_first_cpu(void* argument) {
  (void)argument;
  CHECK_EQ(starpu_worker_get_bindid(starpu_worker_get_id()), 0);
  cpu_set_t allowed;
  CHECK_OK(sched_getaffinity(0, sizeof allowed, &allowed));
  CHECK(CPU_COUNT(&allowed) == 1 && CPU_ISSET(starpu_cpu_os_index(0), &allowed));
}

TEST(Workers, AreBoundWhereTheEnvironmentSays) {
  setenv("STARPU_WORKERS_CPUID", "0-0, 0", 1);
  start();
  starpu_execute_on_each_worker(expect_first_cpu, NULL, STARPU_CPU);
  starpu_shutdown();
}

TEST(Shutdown, DropsWhatWaitsForAnAcquireThatIsNeverReleased) {
  static int values[2];
  start();
  starpu_data_handle_t handle = int_handle(&values[0]);
  CHECK_OK(starpu_data_acquire(handle, STARPU_RW));
  CHECK_OK(starpu_task_insert(&increment, STARPU_RW, handle, 0));
  CHECK_OK(starpu_data_acquire_cb(handle, STARPU_RW, NULL, NULL));
  CHECK_OK(starpu_task_insert(&increment, STARPU_RW, handle, 0));
  CHECK_OK(starpu_task_insert(&increment, STARPU_RW, int_handle(&values[1]), 0));
  starpu_shutdown();
  CHECK(values[0] == 0 && values[1] == 1);
}

TEST(Shutdown, DropsTasksWhoseEndDependenciesNeverCome) {
  start();
  struct starpu_task* never = noting_task('x');
  struct starpu_task* first = noting_task('a');
  struct starpu_task* second = noting_task('a');
  first->callback_func = note_in_callback;
  first->callback_arg = EVENT('x');
  starpu_task_declare_end_deps(first, 1, never);
  starpu_task_declare_end_deps(second, 1, first);
  starpu_task_end_dep_add(second, 1);
  CHECK_OK(starpu_task_submit(first));
  CHECK_OK(starpu_task_submit(second));
  starpu_shutdown();
  CHECK_NOTES("aa");
  never->destroy = 0;
  starpu_task_destroy(never);
}

TEST(Pause, EndsWithTheMostUrgentTask) {
  start_with(1, 0, 0);
  starpu_pause();
  for (const char* event = "bca"; *event != 0; ++event)
    CHECK_OK(starpu_task_insert(&noting, STARPU_CL_ARGS_NFREE, EVENT(*event), (size_t)0,
                                STARPU_PRIORITY, 'z' - *event, 0));
  starpu_resume();
  starpu_task_wait_for_all();
  CHECK_NOTES("abc");
  starpu_shutdown();
}

TEST_ABORTS(Watchdog, EndsAProgramWhoseTasksAreStuck, "none has ended") {
  setenv("STARPU_WATCHDOG_TIMEOUT", "1000", 1);
  setenv("STARPU_WATCHDOG_CRASH", "1", 1);
  start();
  starpu_tag_declare_deps(1, 1, (starpu_tag_t)2);
  CHECK_OK(starpu_task_insert(&noting, STARPU_TAG, (starpu_tag_t)1, 0));
  starpu_task_wait_for_all();
}

TEST_ABORTS(Start, NamesAVariableThatIsNoNumber, "STARPU_NCPU: 'many'") {
  setenv("STARPU_NCPU", "many", 1);
  start();
}

TEST_ABORTS(Start, NamesAListOfCpusThatIsNone, "'1x' is no id") {
  setenv("STARPU_WORKERS_CPUID", "0 1x", 1);
  start();
}

TEST_ABORTS(Start, MustComeBeforeTasks, "starpu_init has not been called") {
  starpu_task_insert(&noting, 0);
}
#endif
