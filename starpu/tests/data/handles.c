/* The start, the value and the end of a handle. */
#include "kernels.h"

TEST(Handles, UnregisteringWaitsAndWritesBack) {
  start();
  unsigned values[4] = {1, 2, 3, 4};
  starpu_data_handle_t x = vector_at(values, 4);
  for (int i = 0; i < 100; ++i) affine(STARPU_CPU, x, STARPU_RW, 1, 1);
  starpu_data_unregister(x);
  CHECK_EQ(values[0], 101);
  CHECK_EQ(values[3], 104);
  starpu_shutdown();
}

TEST(Handles, UnregisteringLaterLetsTheTasksRunFirst) {
  start();
  unsigned sums[50];
  for (unsigned i = 0; i < 50; ++i) {
    starpu_data_handle_t x = vector_at(NULL, 10);
    affine(STARPU_CPU, x, STARPU_W, 0, i);
    sum_up(STARPU_CPU, x, &sums[i]);
    starpu_data_unregister_submit(x);
  }
  starpu_task_wait_for_all();
  for (unsigned i = 0; i < 50; ++i) CHECK_EQ(sums[i], 10 * i);
  starpu_shutdown();
}

TEST(Handles, WithoutAHomeGetMemoryAtTheirFirstUse) {
  start();
  starpu_data_handle_t x = vector_at(NULL, 8);
  CHECK(!starpu_data_test_if_allocated_on_node(x, STARPU_MAIN_RAM));
  CHECK(starpu_data_handle_to_pointer(x, STARPU_MAIN_RAM) == NULL);
  CHECK_EQ(starpu_data_get_size(x), 32);
  affine(STARPU_CPU, x, STARPU_W, 0, 3);
  CHECK_OK(starpu_data_acquire(x, STARPU_R));
  CHECK_EQ(((unsigned*)starpu_data_get_local_ptr(x))[7], 3);
  starpu_data_release(x);
  starpu_data_unregister(x);
  starpu_shutdown();
}

TEST(Handles, CanBeWrittenAgainAfterEachInvalidation) {
  start();
  starpu_data_handle_t x = vector_at(NULL, 100);
  unsigned sums[200];
  for (unsigned i = 0; i < 200; ++i) {
    affine(STARPU_CPU, x, STARPU_W, 0, i);
    sum_up(STARPU_CPU, x, &sums[i]);
    (i % 10 == 0 ? starpu_data_invalidate : starpu_data_invalidate_submit)(x);
  }
  starpu_data_unregister(x);
  for (unsigned i = 0; i < 200; ++i) CHECK_EQ(sums[i], 100 * i);
  starpu_shutdown();
}

TEST(Handles, MayOverlap) {
  start();
  unsigned values[4] = {1, 2, 3, 4};
  starpu_data_handle_t all = vector_at(values, 4);
  starpu_data_handle_t half = vector_at(values + 2, 2);
  CHECK_EQ(sum_of(all), 10);
  CHECK_EQ(sum_of(half), 7);
  starpu_data_unregister(all);
  starpu_data_unregister(half);
  starpu_shutdown();
}

TEST(Handles, AnswerQuestionsAboutThemselves) {
  start();
  unsigned values[20];
  starpu_data_handle_t m, same;
  starpu_matrix_data_register(&m, STARPU_MAIN_RAM, (uintptr_t)values, 5, 3, 4, sizeof *values);
  starpu_data_register_same(&same, m);
  starpu_data_set_user_data(m, values);
  CHECK(starpu_data_get_user_data(m) == values);
  CHECK_EQ(starpu_data_get_interface_id(m), STARPU_MATRIX_INTERFACE_ID);
  CHECK_EQ(starpu_matrix_get_local_ld(m), 5);
  CHECK_EQ(starpu_matrix_get_local_ptr(m), (uintptr_t)values);
  CHECK_EQ(starpu_matrix_get_nx(same), 3);
  CHECK_EQ(starpu_matrix_get_ny(same), 4);
  CHECK_EQ(starpu_data_get_size(same), 48);
  CHECK(starpu_data_get_sequential_consistency_flag(m));
  starpu_data_unregister(m);
  starpu_data_unregister(same);
  starpu_shutdown();
}

TEST(Handles, AreCopiedInTheirTurnWhateverTheirStrides) {
  start();
  unsigned from[12], to[6];
  count_up(from, 12);
  starpu_data_handle_t a, b;
  starpu_matrix_data_register(&a, STARPU_MAIN_RAM, (uintptr_t)from, 4, 2, 3, sizeof *from);
  starpu_matrix_data_register(&b, STARPU_MAIN_RAM, (uintptr_t)to, 2, 2, 3, sizeof *to);
  int called = 0;
  affine(STARPU_CPU, a, STARPU_RW, 1, 100);
  CHECK_OK(starpu_data_cpy(b, a, 1, set_flag, &called));
  affine(STARPU_CPU, a, STARPU_W, 0, 0);
  starpu_task_wait_for_all();
  starpu_data_unregister(a);
  starpu_data_unregister(b);
  CHECK(called);
  CHECK(!memcmp(to, (unsigned[]){100, 101, 104, 105, 108, 109}, sizeof to));
  starpu_shutdown();
}

TEST_ABORTS(Handles, RefuseAReadBeforeTheFirstWrite, "'fresh', which has no value") {
  start();
  starpu_data_handle_t x = vector_at(NULL, 4);
  starpu_data_set_name(x, "fresh");
  sum_of(x);
}

TEST_ABORTS(Handles, RefuseAReadAfterInvalidation, "was invalidated") {
  start();
  unsigned value = 1;
  starpu_data_handle_t x = variable_at(&value);
  sum_of(x);
  starpu_data_invalidate_submit(x);
  sum_of(x);
}
