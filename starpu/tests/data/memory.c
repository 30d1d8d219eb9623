/* Allocation, limits and disks. */
#include <pthread.h>
#include <unistd.h>

#include "kernels.h"

enum { mebibyte = 1 << 20 };

TEST(Memory, IsCountedAgainstTheLimitOnlyOnRequest) {
  setenv("STARPU_LIMIT_CPU_MEM", "4", 1);
  start();
  CHECK_EQ(starpu_memory_get_total(STARPU_MAIN_RAM), 4 * mebibyte);
  void *a, *b;
  CHECK_OK(starpu_malloc_flags(&a, 3 * mebibyte, STARPU_MALLOC_COUNT));
  CHECK_EQ(starpu_memory_get_available(STARPU_MAIN_RAM), mebibyte);
  CHECK_EQ(starpu_malloc_flags(&b, 2 * mebibyte, STARPU_MALLOC_COUNT), -ENOMEM);
  CHECK_OK(starpu_malloc(&b, 2 * mebibyte));
  starpu_free_noflag(b, 2 * mebibyte);
  starpu_free_flags(a, 3 * mebibyte, STARPU_MALLOC_COUNT);
  CHECK_EQ(starpu_memory_get_used_all_nodes(), 0);
  starpu_shutdown();
}

static void* give_back(void* argument) {
  starpu_memory_deallocate(STARPU_MAIN_RAM, mebibyte);
  return argument;
}

TEST(Memory, CanBeWaitedFor) {
  setenv("STARPU_LIMIT_CPU_MEM", "1", 1);
  start();
  CHECK_OK(starpu_memory_allocate(STARPU_MAIN_RAM, mebibyte, 0));
  CHECK_EQ(starpu_memory_allocate(STARPU_MAIN_RAM, 1, 0), -ENOMEM);
  pthread_t thread;
  pthread_create(&thread, NULL, give_back, NULL);
  CHECK_OK(starpu_memory_allocate(STARPU_MAIN_RAM, 100, STARPU_MEMORY_WAIT));
  pthread_join(thread, NULL);
  CHECK_EQ(starpu_memory_get_used(STARPU_MAIN_RAM), 100);
  starpu_shutdown();
}

TEST(Memory, OfATemporaryIsFreedByTheNextWait) {
  start();
  starpu_pause();
  starpu_data_handle_t x = vector_at(NULL, 100);
  affine(STARPU_CPU, x, STARPU_W, 0, 1);
  starpu_data_unregister_submit(x);
  starpu_resume();
  starpu_task_wait_for_all();
  CHECK_EQ(starpu_memory_get_used(STARPU_MAIN_RAM), 0);
  starpu_shutdown();
}

TEST(Memory, OfATemporaryIsFreedWithoutAWaitUnderALimit) {
  setenv("STARPU_LIMIT_CPU_MEM", "1", 1);
  start();
  starpu_data_handle_t x = vector_at(NULL, 100);
  affine(STARPU_CPU, x, STARPU_W, 0, 1);
  starpu_task_wait_for_all();
  starpu_pause();
  affine(STARPU_CPU, x, STARPU_RW, 1, 1);
  starpu_data_unregister_submit(x);
  starpu_resume();
  starpu_memory_wait_available(STARPU_MAIN_RAM, mebibyte);
  CHECK_EQ(starpu_memory_get_used(STARPU_MAIN_RAM), 0);
  starpu_shutdown();
}

TEST(Memory, IsFreedByAWaitWhileAnOlderHandleIsStillAcquired) {
  start();
  starpu_data_handle_t held = vector_at(NULL, 100);
  CHECK_OK(starpu_data_acquire(held, STARPU_W));
  const size_t used = starpu_memory_get_used(STARPU_MAIN_RAM);
  starpu_data_unregister_submit(held);
  starpu_data_handle_t later = vector_at(NULL, 1000);
  starpu_pause();
  affine(STARPU_CPU, later, STARPU_W, 0, 1);
  starpu_data_unregister_submit(later);
  starpu_resume();
  starpu_task_wait_for_all();
  CHECK_EQ(starpu_memory_get_used(STARPU_MAIN_RAM), used);
  starpu_data_release(held);
  starpu_shutdown();
}

TEST(Memory, OfAHandleIsFreedByInvalidatingButNotByDeinitialising) {
  start();
  starpu_data_handle_t x = vector_at(NULL, 100);
  affine(STARPU_CPU, x, STARPU_W, 0, 1);
  starpu_data_deinitialize(x);
  CHECK_EQ(starpu_memory_get_used(STARPU_MAIN_RAM), 400);
  starpu_data_invalidate(x);
  CHECK_EQ(starpu_memory_get_used(STARPU_MAIN_RAM), 0);
  starpu_data_unregister(x);
  starpu_shutdown();
}

static int hooked;

static int own_malloc(unsigned node, void** memory, size_t bytes, int flags) {
  (void)node, (void)flags;
  ++hooked;
  *memory = malloc(bytes);
  return 0;
}

static int own_free(unsigned node, void* memory, size_t bytes, int flags) {
  (void)node, (void)bytes, (void)flags;
  hooked += 10;
  free(memory);
  return 0;
}

TEST(Memory, FollowsTheAlignmentAndTheHooks) {
  void* memory;
  starpu_malloc_set_align(8192);
  CHECK_OK(starpu_malloc(&memory, 1));
  CHECK_EQ((uintptr_t)memory % 8192, 0);
  starpu_free(memory);
  starpu_malloc_set_hooks(own_malloc, own_free);
  start();
  starpu_data_handle_t x = vector_at(NULL, 4);
  affine(STARPU_CPU, x, STARPU_W, 0, 0);
  starpu_data_unregister(x);
  CHECK_EQ(hooked, 11);
  starpu_shutdown();
}

static char directory[] = "/tmp/plait-disk-XXXXXX";

static unsigned add_disk(void) {
  CHECK(mkdtemp(directory) != NULL);
  const int node = starpu_disk_register(&starpu_disk_unistd_ops, directory, -1);
  CHECK(node > 0);
  CHECK_EQ(starpu_node_get_kind(node), STARPU_DISK_RAM);
  return node;
}

static void end_with_empty_disk(void) {
  starpu_shutdown();
  CHECK_OK(rmdir(directory));
}

TEST(Disks, AreTheHomeOfAFile) {
  start();
  const unsigned disk = add_disk();
  CHECK_OK(chdir(directory));
  unsigned values[6];
  count_up(values, 6);
  FILE* file = fopen("matrix", "w+");
  CHECK_EQ(fwrite(values, sizeof values, 1, file), 1);
  fflush(file);

  CHECK(starpu_disk_open(disk, "missing", 1) == NULL);
  void* object = starpu_disk_open(disk, "matrix", sizeof values);
  starpu_data_handle_t m;
  starpu_matrix_data_register(&m, (int)disk, (uintptr_t)object, 3, 2, 2, sizeof *values);
  affine(STARPU_CPU, m, STARPU_RW, 10, 0);
  starpu_data_unregister(m);
  starpu_disk_close(disk, object, sizeof values);

  CHECK_EQ(pread(fileno(file), values, sizeof values, 0), sizeof values);
  CHECK(!memcmp(values, (unsigned[]){0, 10, 2, 30, 40, 5}, sizeof values));
  fclose(file);
  unlink("matrix");
  end_with_empty_disk();
}

TEST(Disks, HoldDataThatIsAcquiredThere) {
  start();
  const unsigned disk = add_disk();
  unsigned values[3] = {1, 2, 3}, middle;
  starpu_data_handle_t x = vector_at(values, 3);
  CHECK_OK(starpu_data_acquire_on_node(x, (int)disk, STARPU_RW));
  const uintptr_t object = (uintptr_t)starpu_data_handle_to_pointer(x, disk);
  CHECK_OK(starpu_interface_copy(object, 4, disk, (uintptr_t)&middle, 0, 0, 4, NULL));
  CHECK_OK(starpu_interface_copy(object, 0, disk, object, 8, disk, 4, NULL));
  starpu_data_release_on_node(x, (int)disk);
  starpu_data_unregister(x);
  CHECK_EQ(middle, 2);
  CHECK_EQ(values[2], 1);
  end_with_empty_disk();
}

TEST(Disks, RefuseAFetchOfDataThatHasNoPlaceThere) {
  start();
  const unsigned disk = add_disk();
  unsigned values[2] = {1, 2};
  starpu_data_handle_t x = vector_at(values, 2);
  CHECK_EQ(starpu_data_fetch_on_node(x, disk, 0), -ENOTSUP);
  starpu_data_partition(
      x, &(struct starpu_data_filter){.filter_func = starpu_vector_filter_block, .nchildren = 2});
  CHECK_EQ(starpu_data_prefetch_on_node(x, disk, 1), -ENOTSUP);
  starpu_data_unpartition(x, STARPU_MAIN_RAM);
  starpu_data_unregister(x);
  end_with_empty_disk();
}

TEST(Disks, WarnOfAWriteThroughThatHasNoPlaceThere) {
  unsetenv("STARPU_SILENT");
  start();
  const unsigned disk = add_disk();
  FILE* messages = tmpfile();
  const int console = dup(STDERR_FILENO);
  dup2(fileno(messages), STDERR_FILENO);
  starpu_data_handle_t x = vector_at(NULL, 2);
  starpu_data_set_wt_mask(x, 1U << disk);
  affine(STARPU_CPU, x, STARPU_W, 0, 1);
  dup2(console, STDERR_FILENO);
  char text[256] = "";
  CHECK(pread(fileno(messages), text, sizeof text - 1, 0) > 0);
  CHECK(strstr(text, "nothing is written through to memory node 1") != NULL);
  fclose(messages);
  starpu_data_unregister(x);
  end_with_empty_disk();
}

TEST(Disks, TakeTheDataThatExceedsMainMemory) {
  CHECK(mkdtemp(directory) != NULL);
  setenv("STARPU_LIMIT_CPU_MEM", "1", 1);
  setenv("STARPU_DISK_SWAP", directory, 1);
  start();
  CHECK_EQ(starpu_disk_swap_node, 1);
  enum { length = mebibyte / 8 };
  starpu_data_handle_t handles[8];
  for (unsigned i = 0; i < 8; ++i)
    affine(STARPU_CPU, handles[i] = vector_at(NULL, length), STARPU_W, 0, i);
  for (unsigned i = 0; i < 8; ++i) affine(STARPU_CPU, handles[i], STARPU_RW, 2, 0);
  starpu_task_wait_for_all();
  CHECK(starpu_memory_get_used(STARPU_MAIN_RAM) <= mebibyte);
  CHECK_OK(starpu_data_evict_from_node(handles[7], STARPU_MAIN_RAM));
  CHECK_OK(starpu_data_fetch_on_node(handles[6], starpu_disk_swap_node, 0));
  for (unsigned i = 0; i < 8; ++i) {
    CHECK_EQ(sum_of(handles[i]), 2 * i * length);
    if (i % 2 == 0) starpu_data_invalidate_submit(handles[i]);
    starpu_data_unregister(handles[i]);
  }
  end_with_empty_disk();
}

TEST(Disks, TakeNoMoreThanTheirSizeAndLeaveTheRestInMainMemory) {
  enum { size = STARPU_DISK_SIZE_MIN / mebibyte, count = 5, bytes = size / 4 * mebibyte };
  char digits[8];
  snprintf(digits, sizeof digits, "%d", size);
  CHECK(mkdtemp(directory) != NULL);
  setenv("STARPU_LIMIT_CPU_MEM", "64", 1);
  setenv("STARPU_DISK_SWAP", directory, 1);
  setenv("STARPU_DISK_SWAP_SIZE", digits, 1);
  start();
  starpu_data_handle_t handles[count];
  for (int i = 0; i < count; ++i) {
    handles[i] = vector_at(NULL, bytes / sizeof(unsigned));
    CHECK_OK(starpu_data_acquire(handles[i], STARPU_W));
    *(int*)starpu_vector_get_local_ptr(handles[i]) = i;
    starpu_data_release(handles[i]);
  }
  CHECK_EQ(starpu_memory_get_available(starpu_disk_swap_node), 0);
  CHECK_EQ(starpu_memory_get_used(STARPU_MAIN_RAM), bytes);
  for (int i = 0; i < count; ++i) {
    CHECK_OK(starpu_data_acquire(handles[i], STARPU_R));
    CHECK_EQ(*(int*)starpu_vector_get_local_ptr(handles[i]), i);
    starpu_data_release(handles[i]);
    starpu_data_unregister(handles[i]);
  }
  CHECK_EQ(starpu_memory_get_used_all_nodes(), 0);
  end_with_empty_disk();
}

TEST(Disks, AreRefusedWhereNoFileCanBeMade) {
  start();
  CHECK_EQ(starpu_disk_register(&starpu_disk_stdio_ops, "/dev/null/disk", -1), -ENOENT);
  CHECK_EQ(starpu_memory_nodes_get_count(), 1);
  starpu_shutdown();
}

TEST(Memory, MapsOnlyToItself) {
  start();
  const unsigned disk = add_disk();
  int status;
  CHECK_EQ(starpu_interface_map(64, 8, 0, 0, 4, &status), 72);
  CHECK_OK(status);
  CHECK_EQ(starpu_interface_map(64, 8, 0, disk, 4, &status), 0);
  CHECK_EQ(status, -EIO);
  end_with_empty_disk();
}

TEST_ABORTS(Memory, NodesAreChecked, "there is no memory node 5 among the 1") {
  start();
  starpu_data_prefetch_on_node(vector_at(NULL, 1), 5, 1);
}
