/* Tags, and dependencies of a task's start and end. */
#include <sched.h>

#include "common.h"

static void submit_tagged(char event, starpu_tag_t tag) {
  struct starpu_task* task = noting_task(event);
  task->use_tag = 1;
  task->tag_id = tag;
  CHECK_OK(starpu_task_submit(task));
}

TEST(Tags, OrderTasksThatAreSubmittedBackwards) {
  start();
  starpu_tag_declare_deps(3, 2, (starpu_tag_t)1, (starpu_tag_t)2);
  starpu_tag_declare_deps(2, 1, (starpu_tag_t)1);
  submit_tagged('c', 3);
  submit_tagged('b', 2);
  linger();
  submit_tagged('a', 1);
  CHECK_OK(starpu_tag_wait(3));
  CHECK_NOTES("abc");
  starpu_task_wait_for_all();
  starpu_shutdown();
}

TEST(Tags, StayDoneUntilRestartedOrRemoved) {
  start();
  starpu_tag_notify_from_apps(1);
  starpu_tag_declare_deps(10, 1, (starpu_tag_t)1);
  submit_tagged('a', 10);
  starpu_task_wait_for_all();
  for (starpu_tag_t next = 11; next < 13; ++next) {
    (next == 11 ? starpu_tag_restart : starpu_tag_remove)(1);
    starpu_tag_declare_deps(next, 1, (starpu_tag_t)1);
    submit_tagged('b', next);
    linger();
    note('-');
    starpu_tag_notify_from_apps(1);
    starpu_task_wait_for_all();
  }
  CHECK_NOTES("a-b-b");
  starpu_shutdown();
}

TEST(Tags, CanBeCarriedByATaskWithoutAKernel) {
  start();
  starpu_tag_t before[] = {1, 2};
  starpu_create_sync_task(3, 2, before, note_in_callback, EVENT('s'));
  starpu_tag_notify_from_apps(1);
  starpu_tag_notify_from_apps(1);
  submit_tagged('a', 2);
  starpu_task_wait_for_all();
  CHECK_NOTES("as");
  starpu_shutdown();
}

TEST(Dependencies, HoldUpTheTasksThatDataOrdersBehind) {
  start();
  int value = 0;
  starpu_data_handle_t handle = int_handle(&value);
  struct starpu_task* late = noting_task('a');
  struct starpu_task* first = starpu_task_build(&increment, STARPU_RW, handle, 0);
  struct starpu_task* second = starpu_task_build(&increment, STARPU_RW, handle, 0);
  second->prologue_callback_func = note_in_callback;
  second->prologue_callback_arg = EVENT('b');
  starpu_task_declare_deps(first, 1, late);
  CHECK_OK(starpu_task_submit(first));
  CHECK_OK(starpu_task_submit(second));
  struct starpu_task* successors[2];
  CHECK_EQ(starpu_task_get_task_succs(late, 2, successors), 1);
  CHECK(successors[0] == first);
  CHECK_EQ(starpu_task_get_task_succs(first, 2, successors), 1);
  CHECK(successors[0] == second);
  linger();
  CHECK_OK(starpu_task_submit(late));
  starpu_data_unregister(handle);
  CHECK_NOTES("ab");
  CHECK_EQ(value, 2);
  starpu_shutdown();
}

static void await_go(void** buffers, void* go) {
  (void)buffers;
  while (!*(atomic_int*)go) sched_yield();
}

/* After a stream of short tasks, Plait works out the edges of later ones only when it is asked. */
TEST(Dependencies, NameASuccessorThatFollowsAStreamOfShortTasks) {
  start();
  static struct starpu_codelet waiting = {.cpu_funcs = {await_go},
                                          .nbuffers = STARPU_VARIABLE_NBUFFERS};
  int values[2] = {0};
  starpu_data_handle_t x = int_handle(&values[0]);
  starpu_data_handle_t y = int_handle(&values[1]);
  for (int round = 0; round < 20; ++round) {
    atomic_int go = 0;
    struct starpu_task* first = starpu_task_build(&waiting, STARPU_RW, x, 0);
    struct starpu_task* last = starpu_task_build(&waiting, STARPU_RW, x, STARPU_RW, y, 0);
    first->cl_arg = last->cl_arg = &go;
    for (int i = 0; i < (ON_PLAIT ? 5000 : 5); ++i)
      CHECK_OK(starpu_task_insert(&increment, STARPU_RW, x, 0));
    CHECK_OK(starpu_task_submit(first));
    CHECK_OK(starpu_task_insert(&increment, STARPU_RW, y, 0));
    CHECK_OK(starpu_task_submit(last));
    struct starpu_task* successors[2];
    CHECK_EQ(starpu_task_get_task_succs(first, 2, successors), 1);
    CHECK(successors[0] == last);
    go = 1;
    starpu_task_wait_for_all();
  }
  starpu_data_unregister(x);
  starpu_data_unregister(y);
  starpu_shutdown();
}

static void stop_after_three(void* rounds) {
  if (++*(int*)rounds == 3) starpu_task_get_current()->regenerate = 0;
}

TEST(Dependencies, KeepRegeneratingTasksInStep) {
  start();
  struct starpu_task* tasks[] = {noting_task('a'), noting_task('b')};
  int rounds[2] = {0};
  for (int i = 0; i < 2; ++i) {
    tasks[i]->destroy = 0;
    tasks[i]->regenerate = 1;
    tasks[i]->callback_func = stop_after_three;
    tasks[i]->callback_arg = &rounds[i];
  }
  starpu_task_declare_deps(tasks[1], 1, tasks[0]);
  for (int i = 0; i < 2; ++i) CHECK_OK(starpu_task_submit(tasks[i]));
  starpu_task_wait_for_all();
  CHECK_NOTES("ababab");
  for (int i = 0; i < 2; ++i) starpu_task_destroy(tasks[i]);
  starpu_shutdown();
}

static struct starpu_task* _Atomic kept;
static atomic_int kernels;

static void keep_own_task(void** buffers, void* argument) {
  (void)buffers;
  (void)argument;
  starpu_task_end_dep_add(starpu_task_get_current(), 1);
  kept = starpu_task_get_current();
  ++kernels;
}

TEST(EndDependencies, KeepATasksDataUntilReleased) {
  struct starpu_codelet keeper = {
      .cpu_funcs = {keep_own_task}, .nbuffers = 1, .modes = {STARPU_RW}};
  start();
  int value = 0;
  starpu_data_handle_t handle = int_handle(&value);
  CHECK_OK(starpu_task_insert(&keeper, STARPU_RW, handle, 0));
  CHECK_OK(starpu_task_insert(&increment, STARPU_RW, handle, 0));
  await_at_least(&kernels, 1);
  linger();
  value = 10;
  starpu_task_end_dep_release(kept);
  starpu_data_unregister(handle);
  CHECK_EQ(value, 11);
  starpu_shutdown();
}

TEST(EndDependencies, DelayTheCallback) {
  start();
  struct starpu_task* outer = noting_task('a');
  struct starpu_task* inner = noting_task('b');
  outer->callback_func = note_in_callback;
  outer->callback_arg = EVENT('c');
  starpu_task_declare_end_deps(outer, 1, inner);
  CHECK_OK(starpu_task_submit(outer));
  linger();
  CHECK_OK(starpu_task_submit(inner));
  starpu_task_wait_for_all();
  CHECK(strlen(notes()) == 3 && notes()[2] == 'c');
  starpu_shutdown();
}

TEST_ABORTS(Dependencies, OnTheTaskItselfAreRefused, "cannot depend on itself") {
  start();
  struct starpu_task* task = noting_task('a');
  starpu_task_declare_deps(task, 1, task);
}

#if ON_PLAIT
TEST(Dependencies, FormChainsLongerThanAStack) {
  start();
  struct starpu_task* first = starpu_task_create();
  struct starpu_task* last = starpu_task_create();
  starpu_task_declare_deps(last, 1, first);
  for (int i = 0; i < 20000; ++i) {
    struct starpu_task* next = starpu_task_create();
    starpu_task_declare_deps(next, 1, last);
    CHECK_OK(starpu_task_submit(last));
    last = next;
  }
  last->callback_func = note_in_callback;
  last->callback_arg = EVENT('z');
  CHECK_OK(starpu_task_submit(last));
  CHECK_OK(starpu_task_submit(first));
  starpu_task_wait_for_all();
  CHECK_NOTES("z");
  starpu_shutdown();
}

TEST(Dependencies, AreNotMetByCleaningATaskThatWaits) {
  start();
  struct starpu_task tasks[3];
  for (int i = 0; i < 3; ++i) {
    starpu_task_init(&tasks[i]);
    tasks[i].cl = &noting;
    tasks[i].cl_arg = EVENT('x');
    if (i > 0) starpu_task_declare_deps(&tasks[i], 1, &tasks[i - 1]);
  }
  for (int i = 1; i < 3; ++i) CHECK_OK(starpu_task_submit(&tasks[i]));
  for (int i = 0; i < 3; ++i) {
    starpu_task_clean(&tasks[i]);
    starpu_task_wait_for_no_ready();
  }
  starpu_task_wait_for_all();
  CHECK_NOTES("");
  starpu_shutdown();
}

enum { NODES = 300 };
static atomic_int has_run[NODES];
static int before[NODES][2];

static void check_predecessors(void** buffers, void* node) {
  (void)buffers;
  const intptr_t own = (intptr_t)node;
  CHECK(own == 0 || (has_run[before[own][0]] && has_run[before[own][1]]));
  ++has_run[own];
}

TEST(Dependencies, HoldInARandomGraphSubmittedInRandomOrder) {
  struct starpu_codelet cl = {.cpu_funcs = {check_predecessors}};
  struct starpu_task* tasks[NODES];
  start_with(3, 0, 0);
  srand48(1);
  for (intptr_t i = 0; i < NODES; ++i) {
    tasks[i] =
        starpu_task_build(&cl, STARPU_CL_ARGS_NFREE, i, (size_t)0, STARPU_TAG, (starpu_tag_t)i, 0);
    if (i == 0) continue;
    for (int k = 0; k < 2; ++k) before[i][k] = (int)(lrand48() % i);
    starpu_task_declare_deps(tasks[i], 1, tasks[before[i][0]]);
    starpu_tag_declare_deps(i, 1, (starpu_tag_t)before[i][1]);
  }
  for (int left = NODES; left > 0; --left) {
    const long pick = lrand48() % left;
    CHECK_OK(starpu_task_submit(tasks[pick]));
    tasks[pick] = tasks[left - 1];
  }
  starpu_task_wait_for_all();
  for (int i = 0; i < NODES; ++i) CHECK_EQ(has_run[i], 1);
  starpu_shutdown();
}

TEST(Dependencies, OfAnEndGoWithATaskThatCouldNotBeInserted) {
  struct starpu_codelet unfit = {.cuda_funcs = {noting.cpu_funcs[0]}};
  start();
  struct starpu_task* first = noting_task('a');
  CHECK_EQ(starpu_task_insert(&unfit, STARPU_TASK_END_DEPS_ARRAY, 1, &first, 0), -ENODEV);
  /* It gets the memory of the refused task, and so any release that was meant for that. */
  struct starpu_task* later = starpu_task_build(NULL, STARPU_TASK_END_DEP, 1, 0);
  later->detach = 0;
  CHECK_OK(starpu_task_submit(later));
  CHECK_OK(starpu_task_submit(first));
  starpu_task_wait_for_n_submitted(1);
  CHECK(!starpu_task_finished(later));
  starpu_task_end_dep_release(later);
  CHECK_OK(starpu_task_wait(later));
  starpu_shutdown();
}

static void submit_from_callback(void* task) { CHECK_OK(starpu_task_submit(task)); }

TEST_ABORTS(Dependencies, RefuseATaskFromTheAcquireThatItsEndGrants, "still ending") {
  int value = 0;
  start();
  starpu_data_handle_t handle = int_handle(&value);
  struct starpu_task* task = starpu_task_build(&increment, STARPU_RW, handle, 0);
  task->destroy = 0;
  starpu_pause();
  CHECK_OK(starpu_task_submit(task));
  CHECK_OK(starpu_data_acquire_cb(handle, STARPU_R, submit_from_callback, task));
  starpu_resume();
  starpu_task_wait_for_all();
}
#endif
