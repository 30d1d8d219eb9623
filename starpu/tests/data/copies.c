/* Where the copies of a handle are. */
#include <pthread.h>

#include "kernels.h"

static unsigned values[4] = {1, 2, 3, 4};

static int is_valid(starpu_data_handle_t handle, unsigned node) {
  int valid;
  starpu_data_query_status(handle, (int)node, NULL, &valid, NULL);
  return valid;
}

TEST(Copies, FollowPrefetchesWritesAndEvictions) {
  const unsigned device = start_device();
  starpu_data_handle_t x = vector_at(values, 4);
  CHECK(!starpu_data_test_if_allocated_on_node(x, device));
  CHECK_OK(starpu_data_request_allocation(x, device));
  CHECK(starpu_data_test_if_allocated_on_node(x, device) && !is_valid(x, device));
  CHECK_OK(starpu_data_prefetch_on_node(x, device, 0));
  CHECK(is_valid(x, device) && is_valid(x, STARPU_MAIN_RAM));
  CHECK_EQ(starpu_memory_get_used(device), 16);

  affine(DEVICE, x, STARPU_RW, 2, 0);
  starpu_task_wait_for_all();
  CHECK(!starpu_data_is_on_node(x, STARPU_MAIN_RAM));
  CHECK(starpu_data_can_evict(x, device, STARPU_FETCH));
  CHECK_OK(starpu_data_evict_from_node(x, device));
  CHECK(!starpu_data_is_on_node(x, device));
  CHECK_EQ(starpu_data_evict_from_node(x, STARPU_MAIN_RAM), -1);
  CHECK_EQ(sum_of(x), 20);
  starpu_data_unregister(x);
  starpu_shutdown();
}

TEST(Copies, ComeHomeOnlyWithAPlainUnregistration) {
  start_device();
  void (*const endings[])(starpu_data_handle_t) = {
      starpu_data_unregister_no_coherency, starpu_data_unregister_submit, starpu_data_unregister};
  for (int i = 0; i < 3; ++i) {
    starpu_data_handle_t x = vector_at(values, 4);
    affine(DEVICE, x, STARPU_W, 0, 9);
    endings[i](x);
    starpu_task_wait_for_all();
    CHECK_EQ(values[0], i == 2 ? 9 : 1);
  }
  starpu_shutdown();
}

TEST(Copies, AreWrittenThroughOrWhenTheyWillNotBeUsed) {
  const unsigned device = start_device();
  starpu_data_handle_t x = vector_at(values, 4);
  affine(DEVICE, x, STARPU_W, 0, 7);
  starpu_data_wont_use(x);
  starpu_task_wait_for_all();
  CHECK_EQ(values[3], 7);
  starpu_data_set_wt_mask(x, 1U << STARPU_MAIN_RAM | 1U << device);
  affine(DEVICE, x, STARPU_RW, 1, 1);
  starpu_task_wait_for_all();
  CHECK_EQ(values[3], 8);
  CHECK_OK(starpu_data_acquire(x, STARPU_RW));
  starpu_task_wait_for_all();
  starpu_data_release(x);
  starpu_task_wait_for_all();
  CHECK(is_valid(x, device));
  starpu_data_unregister(x);
  starpu_shutdown();
}

TEST(Copies, DataThatStaysOnADeviceTakesNoMainMemory) {
  start_device();
  starpu_data_handle_t x = vector_at(NULL, 1000), y = vector_at(NULL, 1000);
  unsigned sum;
  affine(DEVICE, x, STARPU_W, 0, 2);
  sum_up(DEVICE, x, &sum);
  starpu_task_wait_for_all();
  CHECK_EQ(starpu_memory_get_used(STARPU_MAIN_RAM), 0);
  CHECK_OK(starpu_data_cpy(y, x, 1, NULL, NULL));
  CHECK_EQ(sum_of(y), sum);
  starpu_data_unregister(x);
  starpu_data_unregister(y);
  starpu_shutdown();
}

TEST(Copies, AreMadeWithinADeviceThatHasNoCpuWorkerBesideIt) {
  start_device_beside(0);
  unsigned result[4];
  starpu_data_handle_t x = vector_at(values, 4), y = vector_at(result, 4);
  CHECK_OK(starpu_data_cpy(y, x, 1, NULL, NULL));
  starpu_data_unregister(x);
  starpu_data_unregister(y);
  CHECK(!memcmp(result, values, sizeof result));
  starpu_shutdown();
}

TEST(Copies, CanBeAcquiredOnADevice) {
  const unsigned device = start_device();
  starpu_data_handle_t x = vector_at(values, 4);
  affine(STARPU_CPU, x, STARPU_RW, 10, 0);
  CHECK_OK(starpu_data_acquire_on_node(x, (int)device, STARPU_RW));
  const uintptr_t buffer =
      STARPU_VECTOR_GET_DEV_HANDLE(starpu_data_get_interface_on_node(x, device));
  unsigned last;
  device_read(buffer, 12, &last, sizeof last);
  device_write(buffer, 0, &last, sizeof last);
  starpu_data_release_on_node(x, (int)device);
  CHECK_EQ(sum_of(x), 130);
  starpu_data_unregister(x);
  starpu_shutdown();
}

TEST(Copies, MayHaveTheirHomeOnADevice) {
  const unsigned device = start_device();
  const uintptr_t buffer = starpu_malloc_on_node(device, sizeof values);
  device_write(buffer, 0, values, sizeof values);
  starpu_data_handle_t x;
  starpu_vector_data_register(&x, (int)device, buffer, 4, sizeof *values);
  affine(STARPU_CPU, x, STARPU_RW, 1, 1);
  affine(DEVICE, x, STARPU_RW, 2, 0);
  starpu_data_unregister(x);
  device_read(buffer, 0, values, sizeof values);
  CHECK(!memcmp(values, (unsigned[]){4, 6, 8, 10}, sizeof values));
  starpu_free_on_node(device, buffer, sizeof values);
  starpu_shutdown();
}

TEST(Copies, UseMainMemoryThatTheProgramLends) {
  start();
  starpu_data_handle_t x = vector_at(NULL, 4);
  starpu_vector_ptr_register(x, STARPU_MAIN_RAM, (uintptr_t)values, (uintptr_t)values, 0);
  affine(STARPU_CPU, x, STARPU_W, 0, 6);
  starpu_data_unregister(x);
  CHECK_EQ(values[3], 6);
  starpu_shutdown();
}

static void copy_first_to_host(void** buffers, void* argument) {
  (void)argument;
  CHECK_EQ(starpu_data_get_local_ptr(starpu_task_get_current()->handles[1]) != NULL, 1);
  device_read(STARPU_VECTOR_GET_DEV_HANDLE(buffers[1]), 0,
              (void*)STARPU_VARIABLE_GET_PTR(buffers[0]), sizeof(unsigned));
}

TEST(Copies, AKernelOnADeviceGetsMainMemoryIfItAsks) {
  static struct starpu_codelet first = {
      ON_DEVICE(copy_first_to_host), .nbuffers = 2, .specific_nodes = 1,
      .nodes = {STARPU_SPECIFIC_NODE_CPU, STARPU_SPECIFIC_NODE_LOCAL}};
  start_device();
  starpu_data_handle_t result = variable_at(NULL), x = vector_at(values, 4);
  affine(DEVICE, result, STARPU_W, 0, 100);
  affine(DEVICE, x, STARPU_RW, 5, 0);
  CHECK_OK(starpu_task_insert(&first, STARPU_W, result, STARPU_R, x, 0));
  affine(DEVICE, result, STARPU_RW, 1, 1);
  CHECK_EQ(sum_of(result), 6);
  starpu_data_unregister(result);
  starpu_data_unregister(x);
  starpu_shutdown();
}

TEST(Duplicates, AreSharedUntilTheOriginalChanges) {
  start();
  starpu_data_handle_t x = vector_at(values, 4), a, b, c;
  CHECK_OK(starpu_data_dup_ro(&a, x, 1));
  CHECK_OK(starpu_data_dup_ro(&b, x, 1));
  affine(STARPU_CPU, x, STARPU_W, 0, 1);
  CHECK_OK(starpu_data_dup_ro(&c, x, 0));
  CHECK(a == b && a != c);
  starpu_data_unregister(x);
  starpu_data_unregister(a);
  CHECK_EQ(sum_of(b), 10);
  CHECK_EQ(sum_of(c), 4);
  starpu_data_unregister(b);
  starpu_data_unregister_submit(c);
  starpu_shutdown();
}

static void* duplicate_and_drop(void* original) {
  for (int i = 0; i < 10000; ++i) {
    starpu_data_handle_t copy;
    CHECK_OK(starpu_data_dup_ro(&copy, original, 1));
    CHECK_EQ(starpu_vector_get_nx(copy), 4);
    starpu_data_unregister_submit(copy);
  }
  return NULL;
}

TEST(Duplicates, AreNotHandedOutWhileTheirLastUserDropsThem) {
  start();
  starpu_data_handle_t x = vector_at(values, 4);
  pthread_t thread;
  CHECK_OK(pthread_create(&thread, NULL, duplicate_and_drop, x));
  duplicate_and_drop(x);
  pthread_join(thread, NULL);
  starpu_data_unregister(x);
  starpu_shutdown();
}

TEST_ABORTS(Duplicates, CannotBeWritten, "starpu_data_dup_ro") {
  start();
  starpu_data_handle_t copy;
  CHECK_OK(starpu_data_dup_ro(&copy, vector_at(values, 4), 1));
  affine(STARPU_CPU, copy, STARPU_W, 0, 0);
}
