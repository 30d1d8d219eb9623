/* Partitions and plans. */
#include "kernels.h"

#define FILTER(function, ...) (&(struct starpu_data_filter){.filter_func = function, __VA_ARGS__})

static unsigned values[24];

static starpu_data_handle_t matrix_6_by_4(void) {
  starpu_data_handle_t m;
  count_up(values, 24);
  starpu_matrix_data_register(&m, STARPU_MAIN_RAM, (uintptr_t)values, 6, 6, 4, sizeof *values);
  return m;
}

static void check_vector_cut(struct starpu_data_filter* filter, const unsigned* firsts,
                             const unsigned* lengths) {
  starpu_data_handle_t x = vector_at(values, 11);
  starpu_data_partition(x, filter);
  CHECK_EQ(starpu_data_get_nb_children(x), filter->nchildren);
  for (unsigned i = 0; i < filter->nchildren; ++i) {
    starpu_data_handle_t part = starpu_data_get_sub_data(x, 1, i);
    CHECK_EQ(starpu_vector_get_local_ptr(part), (uintptr_t)(values + firsts[i]));
    CHECK_EQ(starpu_vector_get_nx(part), lengths[i]);
  }
  starpu_data_unpartition(x, STARPU_MAIN_RAM);
  starpu_data_unregister(x);
}

TEST(Filters, CutAVectorEvenlyByAListInTwoOrWithShadows) {
  start();
  check_vector_cut(FILTER(starpu_vector_filter_block, .nchildren = 3), (unsigned[]){0, 4, 8},
                   (unsigned[]){4, 4, 3});
  uint32_t lengths[] = {1, 7, 3};
  check_vector_cut(FILTER(starpu_vector_filter_list, .nchildren = 3, .filter_arg_ptr = lengths),
                   (unsigned[]){0, 1, 8}, lengths);
  check_vector_cut(FILTER(starpu_vector_filter_divide_in_2, .nchildren = 2, .filter_arg = 2),
                   (unsigned[]){0, 2}, (unsigned[]){2, 9});
  check_vector_cut(
      FILTER(starpu_vector_filter_block_shadow, .nchildren = 3, .filter_arg_ptr = (void*)1),
      (unsigned[]){0, 3, 6}, (unsigned[]){5, 5, 5});
  starpu_shutdown();
}

TEST(Filters, MakeTilesThatKeepTheLeadingDimension) {
  start();
  starpu_data_handle_t m = matrix_6_by_4();
  starpu_data_map_filters(m, 2, FILTER(starpu_matrix_filter_block, .nchildren = 3),
                          FILTER(starpu_matrix_filter_vertical_block, .nchildren = 2));
  starpu_data_handle_t tile = starpu_data_get_sub_data(m, 2, 2, 1);
  CHECK_EQ(starpu_matrix_get_local_ld(tile), 6);
  CHECK_EQ(sum_of(tile), 16 + 17 + 22 + 23);
  affine(STARPU_CPU, tile, STARPU_W, 0, 0);
  starpu_data_unpartition(m, STARPU_MAIN_RAM);
  CHECK_EQ(sum_of(m), 276 - 78);
  starpu_data_unregister(m);
  starpu_shutdown();
}

TEST(Filters, CutABlockAlongEachDimension) {
  struct starpu_data_filter filters[] = {
      {.filter_func = starpu_block_filter_block, .nchildren = 2},
      {.filter_func = starpu_block_filter_vertical_block, .nchildren = 3},
      {.filter_func = starpu_block_filter_depth_block, .nchildren = 4}};
  const unsigned second_sums[] = {144, 92, 51};
  start();
  count_up(values, 24);
  starpu_data_handle_t b;
  starpu_block_data_register(&b, STARPU_MAIN_RAM, (uintptr_t)values, 2, 6, 2, 3, 4, sizeof *values);
  for (int i = 0; i < 3; ++i) {
    starpu_data_partition(b, &filters[i]);
    CHECK_EQ(sum_of(starpu_data_get_child(b, 1)), second_sums[i]);
    starpu_data_unpartition(b, STARPU_MAIN_RAM);
  }
  starpu_data_unregister(b);
  starpu_shutdown();
}

TEST(Filters, GiveDataWithoutAHomeItsValueByParts) {
  start();
  starpu_data_handle_t x = vector_at(NULL, 9);
  starpu_data_partition(x, FILTER(starpu_vector_filter_block, .nchildren = 3));
  for (unsigned i = 0; i < 3; ++i) affine(STARPU_CPU, starpu_data_get_child(x, i), STARPU_W, 0, i);
  starpu_data_unpartition(x, STARPU_MAIN_RAM);
  CHECK_EQ(sum_of(x), 9);
  starpu_data_unregister(x);
  starpu_shutdown();
}

TEST(Filters, CutASparseMatrixByRows) {
  start();
  uint32_t rows[] = {0, 2, 3, 3, 6}, columns[] = {0, 1, 1, 0, 2, 3};
  starpu_data_handle_t m;
  starpu_csr_data_register(&m, STARPU_MAIN_RAM, 6, 4, (uintptr_t)values, columns, rows, 0,
                           sizeof *values);
  starpu_data_partition(m, FILTER(starpu_csr_filter_vertical_block, .nchildren = 2));
  starpu_data_handle_t part = starpu_data_get_child(m, 1);
  CHECK_EQ(starpu_csr_get_nrow(part), 2);
  CHECK_EQ(starpu_csr_get_nnz(part), 3);
  CHECK_EQ(starpu_csr_get_firstentry(part), 3);
  CHECK_EQ(starpu_csr_get_local_nzval(part), (uintptr_t)(values + 3));
  CHECK(starpu_csr_get_local_colind(part) == columns + 3);
  starpu_data_unpartition(m, STARPU_MAIN_RAM);
  starpu_data_unregister(m);
  starpu_shutdown();
}

static void use_two_plans(int by_hand) {
  start();
  starpu_data_handle_t m = matrix_6_by_4(), across[3], down[2];
  starpu_data_partition_plan(m, FILTER(starpu_matrix_filter_block, .nchildren = 3), across);
  starpu_data_partition_plan(m, FILTER(starpu_matrix_filter_vertical_block, .nchildren = 2), down);
  if (by_hand) starpu_data_partition_submit(m, 3, across);
  affine(STARPU_CPU, across[0], STARPU_W, 0, 1);
  if (by_hand) starpu_data_unpartition_submit(m, 3, across, -1);
  affine(STARPU_CPU, m, STARPU_RW, 2, 0);
  if (by_hand) starpu_data_partition_readonly_submit(m, 2, down);
  CHECK_EQ(sum_of(down[0]), 2 * (66 - 14 + 4));
  if (by_hand) starpu_data_partition_readwrite_upgrade_submit(m, 2, down);
  affine(STARPU_CPU, down[1], STARPU_W, 0, 0);
  if (by_hand) starpu_data_unpartition_submit(m, 2, down, -1);
  CHECK_EQ(sum_of(m), 112);
  starpu_data_partition_clean(m, 3, across);
  starpu_data_partition_clean(m, 2, down);
  starpu_data_unregister(m);
  starpu_shutdown();
}

TEST(Plans, SwitchByThemselves) { use_two_plans(0); }
TEST(Plans, SwitchWhenTold) { use_two_plans(1); }

TEST_ABORTS(Filters, LeaveTheWholeUnusable, "is partitioned") {
  start();
  starpu_data_handle_t m = matrix_6_by_4();
  starpu_data_partition(m, FILTER(starpu_matrix_filter_block, .nchildren = 2));
  sum_of(m);
}

TEST_ABORTS(Filters, RefuseMorePartsThanElements, "cannot make 7 parts of 6") {
  start();
  starpu_data_partition(matrix_6_by_4(), FILTER(starpu_matrix_filter_block, .nchildren = 7));
}

TEST_ABORTS(Plans, MustBeCleanedBeforeTheHandleGoes, "starpu_data_partition_clean") {
  start();
  starpu_data_handle_t m = matrix_6_by_4(), parts[2];
  starpu_data_partition_plan(m, FILTER(starpu_matrix_filter_block, .nchildren = 2), parts);
  starpu_data_unregister(m);
}

#if ON_PLAIT

TEST(Plans, InitialiseThePartsThatWereNotWritten) {
  start();
  starpu_data_handle_t m = matrix_6_by_4(), parts[3];
  starpu_data_set_reduction_methods(m, &add_codelet, &zero_codelet);
  starpu_data_partition_plan(m, FILTER(starpu_matrix_filter_block, .nchildren = 3), parts);
  starpu_data_invalidate_submit(m);
  affine(STARPU_CPU, parts[1], STARPU_W, 0, 1);
  CHECK_EQ(sum_of(m), 8);
  starpu_data_invalidate_submit(parts[1]);
  CHECK_EQ(sum_of(m), 0);
  int gathered = 0;
  starpu_data_unpartition_submit_sequential_consistency_cb(m, 3, parts, -1, 1, set_flag, &gathered);
  await_flag(&gathered);
  starpu_data_partition_clean(m, 3, parts);
  starpu_data_unregister(m);
  starpu_shutdown();
}

TEST_ABORTS(Filters, RefuseAnotherInterface, "starpu_vector_filter_block: ") {
  start();
  starpu_data_partition(matrix_6_by_4(), FILTER(starpu_vector_filter_block, .nchildren = 2));
}

TEST_ABORTS(Filters, RefuseAListThatIsTooLong, "reaches outside") {
  start();
  starpu_data_partition(vector_at(values, 4), FILTER(starpu_vector_filter_list, .nchildren = 2,
                                                     .filter_arg_ptr = (uint32_t[]){3, 2}));
}

#endif
