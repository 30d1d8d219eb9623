/* Reductions, commuting, scratch memory, and accesses without sequential consistency. */
#include "kernels.h"

static void submit_behind_tag(struct starpu_task* task, starpu_tag_t own, starpu_tag_t before) {
  task->use_tag = 1;
  task->tag_id = own;
  starpu_tag_declare_deps(own, 1, before);
  CHECK_OK(starpu_task_submit(task));
}

TEST(Reductions, KeepTheEarlierValueInEachPhase) {
  start();
  unsigned values[3] = {100, 200, 300};
  starpu_data_handle_t x = vector_at(values, 3);
  starpu_data_set_reduction_methods(x, &add_codelet, &zero_codelet);
  for (unsigned phase = 1; phase <= 3; ++phase) {
    for (int i = 0; i < 100; ++i) affine(STARPU_CPU, x, STARPU_REDUX, 1, 1);
    CHECK_EQ(sum_of(x), 600 + 300 * phase);
  }
  affine(STARPU_CPU, x, STARPU_REDUX, 1, 5);
  starpu_data_unregister(x);
  CHECK_EQ(values[2], 605);
  starpu_shutdown();
}

TEST(Reductions, NeedNoEarlierValue) {
  start();
  starpu_data_handle_t x = variable_at(NULL);
  starpu_data_set_reduction_methods(x, &add_codelet, &zero_codelet);
  for (int i = 0; i < 100; ++i) affine(STARPU_CPU, x, STARPU_REDUX, 1, 2);
  CHECK_EQ(sum_of(x), 200);
  starpu_data_unregister(x);
  starpu_shutdown();
}

TEST(Reductions, TheInitCodeletGivesBlankDataItsValue) {
  start();
  starpu_data_handle_t x = vector_at(NULL, 4);
  starpu_data_set_reduction_methods(x, &add_codelet, &zero_codelet);
  affine(STARPU_CPU, x, STARPU_RW, 1, 2);
  CHECK_EQ(sum_of(x), 8);
  starpu_data_unregister(x);
  starpu_shutdown();
}

TEST(Reductions, PassToTheParts) {
  start();
  unsigned values[6] = {0};
  starpu_data_handle_t x = vector_at(values, 6);
  starpu_data_set_reduction_methods(x, &add_codelet, &zero_codelet);
  starpu_data_partition(
      x, &(struct starpu_data_filter){.filter_func = starpu_vector_filter_block, .nchildren = 3});
  for (unsigned i = 0; i < 30; ++i)
    affine(STARPU_CPU, starpu_data_get_child(x, i % 3), STARPU_REDUX, 1, i % 3);
  starpu_data_unpartition(x, STARPU_MAIN_RAM);
  starpu_data_unregister(x);
  CHECK(!memcmp(values, (unsigned[]){0, 0, 10, 10, 20, 20}, sizeof values));
  starpu_shutdown();
}

TEST(Commute, LetsALaterTaskGoFirst) {
  start();
  unsigned value = 1;
  starpu_data_handle_t x = variable_at(&value);
  submit_behind_tag(affine_task(STARPU_CPU, x, STARPU_RW | STARPU_COMMUTE, 1, 5), 2, 1);
  struct starpu_task* later = affine_task(STARPU_CPU, x, STARPU_RW | STARPU_COMMUTE, 10, 0);
  later->use_tag = 1;
  later->tag_id = 1;
  CHECK_OK(starpu_task_submit(later));
  CHECK_EQ(sum_of(x), 15);
  starpu_data_unregister(x);
  starpu_shutdown();
}

static void add_to_both(void** buffers, void* argument) {
  (void)argument;
  for (int i = 0; i < 2; ++i) ++*(unsigned*)STARPU_VARIABLE_GET_PTR(buffers[i]);
}

TEST(Commute, UnderAnArbiterNeverOverlaps) {
  static struct starpu_codelet eat = {
      .cpu_funcs = {add_to_both},
      .nbuffers = 2,
      .modes = {STARPU_RW | STARPU_COMMUTE, STARPU_RW | STARPU_COMMUTE}};
  start();
  unsigned uses[5] = {0};
  starpu_data_handle_t forks[5];
  starpu_arbiter_t arbiter = starpu_arbiter_create();
  for (int i = 0; i < 5; ++i) starpu_data_assign_arbiter(forks[i] = variable_at(&uses[i]), arbiter);
  for (int i = 0; i < 500; ++i)
    CHECK_OK(starpu_task_insert(&eat, STARPU_RW | STARPU_COMMUTE, forks[i % 5],
                                STARPU_RW | STARPU_COMMUTE, forks[(i + 1) % 5], 0));
  for (int i = 0; i < 5; ++i) {
    starpu_data_unregister(forks[i]);
    CHECK_EQ(uses[i], 200);
  }
  starpu_arbiter_destroy(arbiter);
  starpu_shutdown();
}

static int arrived[2];

static void meet_in_scratch(void** buffers, void* argument) {
  int* own = argument;
  int* scratch = (int*)STARPU_VECTOR_GET_PTR(buffers[0]);
  scratch[63] = (int)(own - arrived);
  set_flag(own);
  await_flag(&arrived[1 - (own - arrived)]);
  CHECK_EQ(scratch[63], own - arrived);
}

TEST(Scratch, IsPrivateAndOrdersNothing) {
  static struct starpu_codelet meet = {
      .cpu_funcs = {meet_in_scratch}, .nbuffers = 1, .modes = {STARPU_SCRATCH}};
  start();
  starpu_data_handle_t x = vector_at(NULL, 64);
  for (int i = 0; i < 2; ++i)
    CHECK_OK(starpu_task_insert(&meet, STARPU_SCRATCH, x, STARPU_CL_ARGS_NFREE, &arrived[i],
                                sizeof(int), STARPU_EXECUTE_ON_WORKER, i, 0));
  starpu_task_wait_for_all();
  starpu_data_unregister(x);
  starpu_shutdown();
}

TEST(NoConsistency, TagsMayReverseTheOrderOfSubmission) {
  start();
  unsigned value = 0;
  starpu_data_handle_t x = variable_at(&value);
  starpu_data_set_sequential_consistency_flag(x, 0);
  for (unsigned digit = 5; digit >= 1; --digit)
    submit_behind_tag(affine_task(STARPU_CPU, x, STARPU_RW, 10, digit), digit + 1, digit);
  starpu_tag_notify_from_apps(1);
  starpu_tag_wait(6);
  starpu_data_unregister(x);
  CHECK_EQ(value, 12345);
  starpu_shutdown();
}

TEST(NoConsistency, WritersStillExcludeThoseInTurn) {
  start();
  unsigned values[256] = {0};
  starpu_data_handle_t x = vector_at(values, 256);
  for (int i = 0; i < 2000; ++i) {
    struct starpu_task* task = affine_task(STARPU_CPU, x, STARPU_RW, 1, 1);
    task->sequential_consistency = i < 500 || i % 3 == 0;
    CHECK_OK(starpu_task_submit(task));
  }
  starpu_task_wait_for_all();
  starpu_data_unregister(x);
  for (int i = 0; i < 256; ++i) CHECK_EQ(values[i], 2000);
  starpu_shutdown();
}

#if ON_PLAIT

TEST(NoConsistency, UnregisteringStillWaits) {
  start();
  starpu_data_set_default_sequential_consistency_flag(0);
  unsigned value = 0;
  starpu_data_handle_t x = variable_at(&value);
  CHECK(!starpu_data_get_sequential_consistency_flag(x));
  for (int i = 0; i < 1000; ++i) affine(STARPU_CPU, x, STARPU_RW, 1, 1);
  starpu_data_unregister(x);
  CHECK_EQ(value, 1000);
  starpu_shutdown();
}

TEST(Reductions, WorkWithMethodsForADeviceAlone) {
  start_device();
  struct starpu_codelet zero = {ON_DEVICE(zero_codelet.cpu_funcs[0]), .nbuffers = 1};
  struct starpu_codelet add = {ON_DEVICE(add_codelet.cpu_funcs[0]), .nbuffers = 2};
  starpu_data_handle_t x = vector_at(NULL, 4);
  starpu_data_set_reduction_methods(x, &add, &zero);
  for (int i = 0; i < 10; ++i) affine(DEVICE, x, STARPU_REDUX, 1, 1);
  CHECK_EQ(sum_of(x), 40);
  starpu_data_unregister(x);
  starpu_shutdown();
}

TEST_ABORTS(Reductions, NeedTheirMethods, "needs starpu_data_set_reduction_methods") {
  start();
  affine(STARPU_CPU, variable_at(NULL), STARPU_REDUX, 1, 1);
}

TEST_ABORTS(Reductions, CheckTheModesOfTheirMethods, "STARPU_RW and STARPU_R") {
  start();
  starpu_data_set_reduction_methods(variable_at(NULL), &zero_codelet, &zero_codelet);
}

#endif
