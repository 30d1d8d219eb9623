/* Tensors, arrays of any dimension, sparse matrices, and the filters that pick slices. */
#include "kernels.h"

static unsigned values[120];

/* Cuts the handle, and returns the sum of one part after a round trip through a device. */
static unsigned sum_of_part(starpu_data_handle_t whole, struct starpu_data_filter filter,
                            unsigned part) {
  starpu_data_partition(whole, &filter);
  affine(DEVICE, starpu_data_get_child(whole, part), STARPU_RW, 1, 0);
  const unsigned sum = sum_of(starpu_data_get_child(whole, part));
  starpu_data_unpartition(whole, STARPU_MAIN_RAM);
  return sum;
}

#define PICK(kind, function, child, parts, argument, ...)                 \
  (struct starpu_data_filter) {                                           \
    .filter_func = starpu_##kind##_filter_##function, .nchildren = parts, \
    .get_child_ops = starpu_##kind##_filter_##child##_child_ops,          \
    .filter_arg_ptr = (void*)(argument), __VA_ARGS__                      \
  }

TEST(Shapes, SlicesAndElementsArePicked) {
  start_device();
  count_up(values, 120);
  starpu_data_handle_t m, b, t;
  starpu_matrix_data_register(&m, 0, (uintptr_t)values, 4, 3, 5, sizeof *values);
  CHECK_EQ(sum_of_part(m, PICK(matrix, pick_vector_y, pick_vector, 2, 1, ), 1), 8 + 9 + 10);
  uint32_t position[] = {2, 3};
  CHECK_EQ(sum_of_part(m, PICK(matrix, pick_variable, pick_variable, 1, position, ), 0), 14);
  starpu_block_data_register(&b, 0, (uintptr_t)values, 2, 6, 2, 3, 2, sizeof *values);
  CHECK_EQ(sum_of_part(b, PICK(block, pick_matrix_y, pick_matrix, 1, 2, ), 0), 4 + 5 + 10 + 11);
  CHECK_EQ(sum_of_part(b, PICK(block, pick_matrix_z, pick_matrix, 2, 0, ), 1), 51);
  starpu_tensor_data_register(&t, 0, (uintptr_t)values, 2, 4, 8, 2, 2, 2, 3, sizeof *values);
  CHECK_EQ(sum_of_part(t, PICK(tensor, pick_block_t, pick_block, 3, 0, ), 2), 156);
  CHECK_EQ(sum_of_part(t, PICK(tensor, pick_block_y, pick_block, 1, 1, ), 0), 150);
  starpu_data_unregister(m);
  starpu_data_unregister(b);
  starpu_data_unregister(t);
  starpu_shutdown();
}

TEST(Shapes, AnArrayOfAnyDimensionIsCutIntoTheOtherKinds) {
  start_device();
  count_up(values, 120);
  uint32_t sizes[] = {2, 3, 4}, strides[] = {1, 3, 10};
  starpu_data_handle_t a;
  starpu_ndim_data_register(&a, 0, (uintptr_t)values, strides, sizes, 3, sizeof *values);
  sizes[0] = strides[1] = 0; /* The handle has copies. */
  CHECK_EQ(starpu_ndim_get_ni(a, 0), 2);
  CHECK_EQ(starpu_ndim_get_local_ldi(a, 1), 3);
  CHECK_EQ(sum_of_part(a, PICK(ndim, 3d_pick_matrix, pick_matrix, 1, 2, .filter_arg = 2), 0), 141);
  CHECK_EQ(sum_of_part(a, PICK(ndim, to_block, to_block, 3, 0, .filter_arg = 1), 0), 124);
  starpu_data_unregister(a);
  starpu_shutdown();
}

/* Takes turns between a whole and the parts of a plan, and returns a checksum of all it has read.
 */
static unsigned alternate(int where, starpu_data_handle_t whole, struct starpu_data_filter filter,
                          int writes_parts) {
  enum { rounds = 3, most_parts = 3 };
  unsigned sums[rounds][most_parts + 1] = {{0}};
  starpu_data_handle_t parts[most_parts];
  CHECK_OK(starpu_data_acquire(whole, STARPU_W));
  count_up(values, 120);
  starpu_data_release(whole);
  starpu_data_partition_plan(whole, &filter, parts);
  for (int round = 0; round < rounds; ++round) {
    affine(where, whole, STARPU_RW, 3, 1);
    for (unsigned i = 0; i < filter.nchildren; ++i) {
      sum_up(where, parts[i], &sums[round][i]);
      if (writes_parts) affine(where, parts[i], STARPU_RW, 5, i);
    }
    sum_up(where, whole, &sums[round][most_parts]);
  }
  starpu_data_partition_clean(whole, filter.nchildren, parts);
  CHECK_OK(starpu_data_acquire(whole, STARPU_RW));
  const unsigned checksum = starpu_hash_crc32c_be_n(values, sizeof values, 0);
  starpu_data_release(whole);
  return starpu_hash_crc32c_be_n(sums, sizeof sums, checksum);
}

#define CUT(function, parts, ...) \
  (struct starpu_data_filter) { .filter_func = starpu_##function, .nchildren = parts, __VA_ARGS__ }

TEST(Shapes, APlanGivesTheSameOnADeviceAsOnTheCpu) {
  start_device();
  uint32_t rows[] = {0, 2, 3, 7}, columns[7] = {0};
  starpu_data_handle_t v = vector_at(values, 20), m, b, sparse;
  starpu_matrix_data_register(&m, 0, (uintptr_t)values, 7, 6, 5, sizeof *values);
  starpu_block_data_register(&b, 0, (uintptr_t)values, 5, 25, 4, 4, 3, sizeof *values);
  starpu_csr_data_register(&sparse, 0, 7, 3, (uintptr_t)values, columns, rows, 0, sizeof *values);
  const struct {
    starpu_data_handle_t whole;
    struct starpu_data_filter filter;
    int writes_parts;
  } cases[] = {{v, CUT(vector_filter_block, 3, ), 1},
               {v, CUT(vector_filter_block_shadow, 3, .filter_arg_ptr = (void*)2), 0},
               {v, PICK(vector, pick_variable, pick_variable, 2, 5, ), 1},
               {m, CUT(matrix_filter_block, 3, ), 1},
               {m, PICK(matrix, pick_vector_y, pick_vector, 2, 1, ), 1},
               {b, CUT(block_filter_block, 2, ), 1},
               {b, CUT(block_filter_vertical_block, 3, ), 1},
               {b, PICK(block, pick_matrix_z, pick_matrix, 3, 0, ), 1},
               {sparse, CUT(csr_filter_vertical_block, 2, ), 1}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; ++i)
    CHECK_EQ(alternate(DEVICE, cases[i].whole, cases[i].filter, cases[i].writes_parts),
             alternate(STARPU_CPU, cases[i].whole, cases[i].filter, cases[i].writes_parts));
  starpu_data_unregister(v);
  starpu_data_unregister(m);
  starpu_data_unregister(b);
  starpu_data_unregister(sparse);
  starpu_shutdown();
}

static void negate_packed(void** buffers, void* argument) {
  (void)argument;
  CHECK_EQ(STARPU_NDIM_GET_LDN(buffers[0])[0], 1);
  CHECK_EQ(STARPU_NDIM_GET_LDN(buffers[0])[1], STARPU_NDIM_GET_NN(buffers[0])[0]);
  unsigned copy[12];
  device_read(STARPU_NDIM_GET_DEV_HANDLE(buffers[0]), 0, copy, sizeof copy);
  for (int i = 0; i < 12; ++i) copy[i] = -copy[i];
  device_write(STARPU_NDIM_GET_DEV_HANDLE(buffers[0]), 0, copy, sizeof copy);
}

TEST(Shapes, ASliceAcrossTheContiguousDimensionIsPackedOnADevice) {
  static struct starpu_codelet negate = {ON_DEVICE(negate_packed), .nbuffers = 1};
  start_device();
  count_up(values, 120);
  starpu_data_handle_t a;
  starpu_ndim_data_register(&a, 0, (uintptr_t)values, (uint32_t[]){1, 2, 6}, (uint32_t[]){2, 3, 4},
                            3, sizeof *values);
  starpu_data_partition(
      a, &(struct starpu_data_filter){.filter_func = starpu_ndim_filter_pick_ndim, .nchildren = 2});
  CHECK_OK(starpu_task_insert(&negate, STARPU_RW, starpu_data_get_child(a, 1), 0));
  starpu_data_unpartition(a, STARPU_MAIN_RAM);
  for (unsigned i = 0; i < 30; ++i) CHECK_EQ(values[i], i % 2 == 1 && i < 24 ? -i : i);
  starpu_data_unregister(a);
  starpu_shutdown();
}

static void add_columns(void** buffers, void* argument) {
  (void)argument;
  unsigned entries[3], columns[3];
  device_read(STARPU_CSR_GET_NZVAL(buffers[0]), 0, entries, sizeof entries);
  device_read((uintptr_t)STARPU_CSR_GET_COLIND(buffers[0]), 0, columns, sizeof columns);
  for (int i = 0; i < 3; ++i) entries[i] += columns[i];
  CHECK_EQ(STARPU_CSR_GET_RAM_ROWPTR(buffers[0])[2], 3);
  device_write(STARPU_CSR_GET_NZVAL(buffers[0]), 0, entries, sizeof entries);
}

TEST(Shapes, EachArrayOfASparseMatrixIsABufferOnADevice) {
  static struct starpu_codelet add = {ON_DEVICE(add_columns), .nbuffers = 1};
  start_device();
  uint32_t rows[] = {0, 1, 3}, columns[] = {5, 0, 7};
  starpu_data_handle_t m;
  starpu_csr_data_register(&m, 0, 3, 2, (uintptr_t)values, columns, rows, 0, sizeof *values);
  for (int i = 0; i < 2; ++i) CHECK_OK(starpu_task_insert(&add, STARPU_RW, m, 0));
  starpu_data_unregister(m);
  CHECK(!memcmp(values, (unsigned[]){10, 0, 14}, 12));
  starpu_shutdown();
}

TEST(Shapes, SparseMatricesArePackedAndCopiedWithTheirIndices) {
  start_device();
  count_up(values, 120);
  uint32_t rows[] = {0, 1, 2}, columns[] = {1, 0};
  starpu_data_handle_t originals[2], copy;
  starpu_bcsr_data_register(&originals[0], 0, 2, 2, (uintptr_t)values, columns, rows, 0, 2, 3, 4);
  starpu_coo_data_register(&originals[1], 0, 2, 2, 2, columns, rows, (uintptr_t)values, 4);
  for (int i = 0; i < 2; ++i) {
    starpu_data_register_same(&copy, originals[i]);
    CHECK_OK(starpu_data_cpy(copy, originals[i], 0, NULL, NULL));
    void* packed;
    starpu_ssize_t bytes;
    CHECK_OK(starpu_data_pack(copy, &packed, &bytes));
    CHECK_EQ(bytes, i == 0 ? 48 + 8 + 12 : 24);
    CHECK_EQ(((unsigned*)packed)[i == 0 ? 12 : 2], columns[0]);
    CHECK_OK(starpu_data_unpack(originals[i], packed, bytes));
    starpu_data_unregister(copy);
  }
  CHECK_EQ(sum_of_part(originals[0],
                       (struct starpu_data_filter){
                           .filter_func = starpu_bcsr_filter_canonical_block,
                           .get_nchildren = starpu_bcsr_filter_canonical_block_get_nchildren,
                           .get_child_ops = starpu_bcsr_filter_canonical_block_child_ops},
                       1),
           51);
  for (int i = 0; i < 2; ++i) starpu_data_unregister(originals[i]);
  starpu_shutdown();
}

static void shorten(void** buffers, void* argument) {
  (void)argument;
  STARPU_VECTOR_SET_NX(buffers[0], 3);
}

TEST(Shapes, ADeviceFollowsALengthThatTheCpuHasChanged) {
  static struct starpu_codelet cut = {.cpu_funcs = {shorten}, .nbuffers = 1};
  start_device();
  count_up(values, 120);
  starpu_data_handle_t x = vector_at(values, 10);
  unsigned before, after;
  sum_up(DEVICE, x, &before);
  CHECK_OK(starpu_task_insert(&cut, STARPU_RW, x, 0));
  sum_up(DEVICE, x, &after);
  starpu_data_unregister(x);
  CHECK_EQ(before, 45);
  CHECK_EQ(after, 3);
  starpu_shutdown();
}

TEST_ABORTS(Shapes, AMatrixNeedsALeadingDimensionThatFits, "less than nx") {
  start();
  starpu_data_handle_t m;
  starpu_matrix_data_register(&m, 0, (uintptr_t)values, 2, 3, 4, sizeof *values);
}

TEST_ABORTS(Shapes, AGetterChecksTheInterface, "starpu_matrix_get_nx: ") {
  start();
  starpu_matrix_get_nx(vector_at(values, 2));
}

TEST_ABORTS(Shapes, UnpackingChecksTheSize, "the buffer has 3 bytes") {
  start();
  starpu_data_peek(variable_at(values), values + 1, 3);
}
