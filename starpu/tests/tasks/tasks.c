/* Tasks that the program fills in: who owns them, and what is called when. */
#include <math.h>

#include "common.h"

TEST(Tasks, CallTheirCallbacksInOrder) {
  start();
  struct starpu_task* task = noting_task('k');
  task->prologue_callback_func = task->prologue_callback_pop_func = note_in_callback;
  task->callback_func = note_in_callback;
  task->prologue_callback_arg = EVENT('p');
  task->prologue_callback_pop_arg = EVENT('q');
  task->callback_arg = EVENT('c');
#if ON_PLAIT
  task->epilogue_callback_func = note_in_callback;
  task->epilogue_callback_arg = EVENT('e');
#endif
  task->synchronous = 1;
  CHECK_OK(starpu_task_submit(task));
  CHECK_NOTES(ON_PLAIT ? "pqkec" : "pqkc");
  starpu_shutdown();
}

static atomic_int count;
static void count_up(void* argument) {
  (void)argument;
  ++count;
}
static void await_count(void* wanted) { await_at_least(&count, (int)(uintptr_t)wanted); }

TEST(Tasks, ReleaseTheirSuccessorsBeforeTheirCallback) {
  start();
  int value = 0;
  starpu_data_handle_t handle = int_handle(&value);
  struct starpu_task* first = starpu_task_build(&increment, STARPU_RW, handle, 0);
  first->callback_func = await_count;
  first->callback_arg = EVENT(1);
  CHECK_OK(starpu_task_submit(first));
  CHECK_OK(starpu_task_insert(&increment, STARPU_RW, handle, STARPU_CALLBACK, count_up, 0));
  starpu_task_wait_for_all();
  starpu_data_unregister(handle);
  CHECK_EQ(value, 2);
  starpu_shutdown();
}

static void submit_more(void* argument) {
  (void)argument;
  if (++count < 200) CHECK_OK(starpu_task_insert(&noting, STARPU_CALLBACK, submit_more, 0));
}

TEST(Tasks, ThatCallbacksSubmitAreWaitedFor) {
  start();
  submit_more(NULL);
  starpu_task_wait_for_all();
  CHECK_EQ(count, 200);
  CHECK_EQ(starpu_task_nsubmitted(), 0);
  starpu_shutdown();
}

TEST(Tasks, StayTheCallersIfNoWorkerFits) {
  struct starpu_codelet gpu_only = {.cuda_funcs = {noting.cpu_funcs[0]}};
  start();
  struct starpu_task* task = noting_task('a');
  task->cl = &gpu_only;
  CHECK_EQ(starpu_task_submit(task), -ENODEV);
  task->destroy = 0;
  starpu_task_destroy(task);
  CHECK_EQ(starpu_task_insert(&gpu_only, 0), -ENODEV);
  starpu_shutdown();
}

TEST(Tasks, CanBeWaitedForAndSubmittedAgain) {
  start();
  int value = 0;
  struct starpu_task task = STARPU_TASK_INITIALIZER;
  task.cl = &increment;
  task.handles[0] = int_handle(&value);
  task.detach = 0;
  for (int i = 0; i < 100; ++i) {
    CHECK_OK(starpu_task_submit(&task));
    CHECK_OK(starpu_task_wait(&task));
    CHECK(starpu_task_finished(&task));
    CHECK_EQ(task.status, STARPU_TASK_FINISHED);
  }
  starpu_data_unregister(task.handles[0]);
  starpu_task_clean(&task);
  CHECK_EQ(value, 100);
  starpu_shutdown();
}

static void stop_regenerating(void* argument) {
  (void)argument;
  if (++count == 50) starpu_task_get_current()->regenerate = 0;
}
static void submit_again(void* argument) {
  (void)argument;
  if (++count < 100) CHECK_OK(starpu_task_submit(starpu_task_get_current()));
}

TEST(Tasks, RunAgainUntilTheirCallbackStops) {
  start();
  int value = 0;
  struct starpu_task task;
  starpu_task_init(&task);
  task.cl = &increment;
  task.handles[0] = int_handle(&value);
  task.regenerate = 1;
  task.callback_func = stop_regenerating;
  CHECK_OK(starpu_task_submit(&task));
  starpu_task_wait_for_all();
  task.callback_func = submit_again;
  CHECK_OK(starpu_task_submit(&task));
  starpu_task_wait_for_all();
  starpu_data_unregister(task.handles[0]);
  starpu_task_clean(&task);
  CHECK_EQ(value, 100);
  starpu_shutdown();
}

TEST(Tasks, WithoutAKernelEndInTheThreadThatMakesThemReady) {
  start();
  starpu_pause();
  CHECK_OK(starpu_task_insert(NULL, STARPU_CALLBACK, count_up, STARPU_PROLOGUE_CALLBACK, count_up,
                              STARPU_PROLOGUE_CALLBACK_POP, count_up, 0));
  CHECK_EQ(count, 3);
  starpu_resume();
  starpu_shutdown();
}

TEST(Tasks, TakeTheCodeletsSingleFunctionAndCallback) {
  struct starpu_codelet old = {.cpu_func = noting.cpu_funcs[0], .callback_func = count_up};
  start();
  CHECK_OK(starpu_task_insert(&old, STARPU_CL_ARGS_NFREE, EVENT('a'), (size_t)0, 0));
  starpu_task_wait_for_all();
  CHECK_NOTES("a");
  CHECK_EQ(count, 1);
  CHECK_EQ(old.where, STARPU_CPU);
  starpu_shutdown();
}

TEST(Tasks, AreLimitedInNumberIfTheEnvironmentSays) {
  setenv("STARPU_LIMIT_MIN_SUBMITTED_TASKS", "2", 1);
  setenv("STARPU_LIMIT_MAX_SUBMITTED_TASKS", "4", 1);
  start();
  for (int i = 0; i < 300; ++i) {
    CHECK_OK(starpu_task_submit(noting_task('a')));
    CHECK(starpu_task_nsubmitted() <= 5);
  }
  starpu_task_wait_for_all();
  starpu_shutdown();
}

TEST(Bundles, TakeOnlyNewTasksWhileOpen) {
  start();
  starpu_task_bundle_t bundle;
  starpu_task_bundle_create(&bundle);
  struct starpu_task* tasks[] = {noting_task('a'), noting_task('a'), noting_task('a')};
  CHECK_EQ(starpu_task_bundle_remove(bundle, tasks[0]), -ENOENT);
  CHECK_OK(starpu_task_bundle_insert(bundle, tasks[0]));
  CHECK_OK(starpu_task_bundle_insert(bundle, tasks[1]));
  CHECK_OK(starpu_task_bundle_remove(bundle, tasks[1]));
  tasks[1]->destroy = 0;
  tasks[1]->synchronous = 1;
  CHECK_OK(starpu_task_submit(tasks[1]));
  CHECK_EQ(starpu_task_bundle_insert(bundle, tasks[1]), -EINVAL);
  starpu_task_destroy(tasks[1]);
  starpu_task_bundle_close(bundle);
  CHECK_EQ(starpu_task_bundle_insert(bundle, tasks[2]), -EPERM);
  CHECK_OK(starpu_task_submit(tasks[0]));
  CHECK_OK(starpu_task_submit(tasks[2]));
  starpu_task_wait_for_all();
  CHECK_NOTES("aaa");
  starpu_shutdown();
}

TEST(TaskLists, KeepTheirOrder) {
  struct starpu_task tasks[3];
  struct starpu_task_list list;
  starpu_task_list_init(&list);
  starpu_task_list_push_back(&list, &tasks[1]);
  starpu_task_list_push_front(&list, &tasks[0]);
  starpu_task_list_push_back(&list, &tasks[2]);
  CHECK(starpu_task_list_next(starpu_task_list_begin(&list)) == &tasks[1]);
  starpu_task_list_erase(&list, &tasks[1]);
  CHECK(!starpu_task_list_ismember(&list, &tasks[1]));
  CHECK(starpu_task_list_pop_back(&list) == &tasks[2]);
  CHECK(starpu_task_list_pop_front(&list) == &tasks[0]);
  CHECK(starpu_task_list_empty(&list));
}

static void wait_in_callback(void* argument) {
  (void)argument;
  starpu_tag_wait(1);
}

TEST_ABORTS(Tasks, MustNotWaitInACallback, "starpu_tag_wait: it waits") {
  start();
  starpu_task_insert(&noting, STARPU_CALLBACK, wait_in_callback, 0);
  starpu_task_wait_for_all();
}

TEST_ABORTS(Tasks, ThatAreDetachedCannotBeWaitedFor, "starpu_task_wait: the task is detached") {
  start();
  CHECK_OK(starpu_task_wait(noting_task('a')));
}

TEST_ABORTS(Tasks, ThatDestroyThemselvesCannotBeDestroyed, "destroys itself") {
  start();
  starpu_task_destroy(noting_task('a'));
}

#if ON_PLAIT
static void fail_twice(void** buffers, void* argument) {
  (void)argument;
  if (++count < 3)
    starpu_task_ft_failed(starpu_task_get_current());
  else
    INT_IN(buffers[0]) *= 10;
}

TEST(Tasks, AreRetriedUntilTheySucceed) {
  struct starpu_codelet flaky = {.cpu_funcs = {fail_twice}, .nbuffers = 1, .modes = {STARPU_RW}};
  start();
  int value = 1;
  starpu_data_handle_t handle = int_handle(&value);
  CHECK_OK(starpu_task_insert(&flaky, STARPU_RW, handle, STARPU_PROLOGUE_CALLBACK,
                              starpu_task_ft_prologue, 0));
  CHECK_OK(starpu_task_insert(&increment, STARPU_RW, handle, 0));
  starpu_data_unregister(handle);
  CHECK_EQ(value, 11);
  CHECK_EQ(count, 3);
  starpu_shutdown();
}

static int runs_if_odd(void* buffer, void* epoch) {
  (void)buffer;
  return (int)((uintptr_t)epoch % 2);
}

TEST(Transactions, SkipTheKernelsOfEpochsThatDoNotStart) {
  start();
  struct starpu_transaction* transaction = starpu_transaction_open(runs_if_odd, EVENT(0));
  for (int epoch = 0; epoch < 4; ++epoch) {
    if (epoch > 0) starpu_transaction_next_epoch(transaction, EVENT(epoch));
    for (int i = 0; i < 2; ++i)
      CHECK_OK(starpu_task_insert(&noting, STARPU_CL_ARGS_NFREE, EVENT('0' + epoch), (size_t)0,
                                  STARPU_TRANSACTION, transaction, STARPU_CALLBACK, count_up, 0));
  }
  starpu_transaction_close(transaction);
  starpu_task_wait_for_all();
  CHECK_NOTES("1133");
  CHECK_EQ(count, 8);
  starpu_shutdown();
}

TEST(Tasks, CanBeDestroyedWhileTheirCallbackRuns) {
  start();
  struct starpu_task* task = noting_task('a');
  task->destroy = 0;
  task->use_tag = 1;
  task->callback_func = await_count;
  task->callback_arg = EVENT(1);
  CHECK_OK(starpu_task_submit(task));
  CHECK_OK(starpu_tag_wait(0));
  starpu_task_destroy(task);
  ++count;
  starpu_task_wait_for_all();
  CHECK(starpu_tag_get_task(0) == NULL);
  starpu_shutdown();
}

TEST(Tasks, CountTheirRunsIfTheEnvironmentSays) {
  setenv("STARPU_CODELET_PROFILING", "1", 1);
  start();
  for (int i = 0; i < 7; ++i) CHECK_OK(starpu_task_insert(&noting, 0));
  starpu_task_wait_for_all();
  CHECK_EQ(noting.per_worker_stats[0] + noting.per_worker_stats[1], 7);
  starpu_shutdown();
}

TEST_ABORTS(Tasks, CannotBeSubmittedTwiceAtOnce, "submitted already") {
  start();
  starpu_pause();
  struct starpu_task* task = noting_task('a');
  CHECK_OK(starpu_task_submit(task));
  CHECK_OK(starpu_task_submit(task));
}

TEST(Tasks, ThatAreSetToBeDestroyedLastUntilTheWaitForThem) {
  start();
  struct starpu_task* task = noting_task('a');
  task->destroy = task->detach = 0;
  starpu_pause();
  CHECK_OK(starpu_task_submit(task));
  starpu_task_set_destroy(task);
  starpu_resume();
  starpu_task_wait_for_all();
  CHECK(task->destroy && starpu_task_finished(task));
  CHECK_OK(starpu_task_wait(task));
  starpu_shutdown();
}
#endif
