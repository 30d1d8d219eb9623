/* Interfaces of the program's own, multiformat data and packing. */
#include "kernels.h"

/* Two arrays, in an interface that is larger than any of StarPU's. */
struct pair {
  uintptr_t arrays[2];
  unsigned length;
  char padding[200];
};

static int allocations;

#if STARPU_MINOR_VERSION < 4
typedef unsigned node_number;
#else
typedef int node_number;
#endif

static void register_pair(starpu_data_handle_t handle, node_number home, void* given) {
  for (int node = 0; node < STARPU_MAXNODES; ++node) {
    struct pair* pair = starpu_data_get_interface_on_node(handle, node);
    *pair = *(struct pair*)given;
    if (node != (int)home) pair->arrays[0] = pair->arrays[1] = 0;
  }
}

static size_t bytes_of(const struct pair* pair) { return pair->length * sizeof(unsigned); }

static starpu_ssize_t allocate_pair(void* interface, unsigned node) {
  struct pair* pair = interface;
  for (int i = 0; i < 2; ++i) pair->arrays[i] = starpu_malloc_on_node(node, bytes_of(pair));
  __atomic_add_fetch(&allocations, 1, __ATOMIC_SEQ_CST);
  return (starpu_ssize_t)(2 * bytes_of(pair));
}

static void free_pair(void* interface, unsigned node) {
  struct pair* pair = interface;
  for (int i = 0; i < 2; ++i) starpu_free_on_node(node, pair->arrays[i], bytes_of(pair));
  __atomic_sub_fetch(&allocations, 1, __ATOMIC_SEQ_CST);
}

static int copy_pair(void* from, unsigned from_node, void* to, unsigned to_node, void* async) {
  const struct pair *a = from, *b = to;
  int result = 0;
  for (int i = 0; i < 2; ++i)
    if (starpu_interface_copy(a->arrays[i], 0, from_node, b->arrays[i], 0, to_node, bytes_of(a),
                              async))
      result = -EAGAIN;
  return result;
}

static size_t size_of_pair(starpu_data_handle_t handle) {
  return 2 * bytes_of(starpu_data_get_interface_on_node(handle, STARPU_MAIN_RAM));
}
static uint32_t footprint_of_pair(starpu_data_handle_t handle) { return size_of_pair(handle); }
static int compare_pairs(void* a, void* b) { return bytes_of(a) == bytes_of(b); }

static struct starpu_data_copy_methods pair_methods = {.any_to_any = copy_pair};
static struct starpu_data_interface_ops pair_ops = {.register_data_handle = register_pair,
                                                    .allocate_data_on_node = allocate_pair,
                                                    .free_data_on_node = free_pair,
                                                    .copy_methods = &pair_methods,
                                                    .get_size = size_of_pair,
                                                    .footprint = footprint_of_pair,
                                                    .compare = compare_pairs,
                                                    .interface_size = sizeof(struct pair),
                                                    .dontcache = 1};

static unsigned firsts[4] = {1, 2, 3, 4}, seconds[4] = {10, 20, 30, 40};

static starpu_data_handle_t register_at(int home) {
  if (pair_ops.interfaceid == 0) pair_ops.interfaceid = starpu_data_interface_get_next_id();
  struct pair pair = {.arrays = {(uintptr_t)firsts, (uintptr_t)seconds}, .length = 4};
  starpu_data_handle_t handle;
  starpu_data_register(&handle, home, &pair, &pair_ops);
  return handle;
}

/* Adds the first array to the second. */
static void fold(void** buffers, void* argument) {
  (void)argument;
  const struct pair* pair = buffers[0];
  const int on_cpu = starpu_worker_get_type(starpu_worker_get_id()) == STARPU_CPU_WORKER;
  unsigned copies[2][4];
  unsigned* arrays[2];
  for (int i = 0; i < 2; ++i) {
    arrays[i] = on_cpu ? (unsigned*)pair->arrays[i] : copies[i];
    if (!on_cpu) device_read(pair->arrays[i], 0, copies[i], bytes_of(pair));
  }
  for (unsigned i = 0; i < pair->length; ++i) arrays[1][i] += arrays[0][i];
  if (!on_cpu) device_write(pair->arrays[1], 0, copies[1], bytes_of(pair));
}

static struct starpu_codelet fold_on[2] = {
    {.cpu_funcs = {fold}, .nbuffers = 1, .modes = {STARPU_RW}},
    {ON_DEVICE(fold), .nbuffers = 1, .modes = {STARPU_RW}}};

static void halve_pair(void* father, void* child, struct starpu_data_filter* filter, unsigned id,
                       unsigned parts) {
  (void)filter;
  struct pair* part = child;
  *part = *(struct pair*)father;
  part->length /= parts;
  for (int i = 0; i < 2 && part->arrays[i] != 0; ++i) part->arrays[i] += id * bytes_of(part);
}

static void fold_second_half(int place) {
  starpu_data_handle_t x = register_at(STARPU_MAIN_RAM);
  starpu_data_partition(x, &(struct starpu_data_filter){.filter_func = halve_pair, .nchildren = 2});
  CHECK_OK(starpu_task_insert(&fold_on[place], STARPU_RW, starpu_data_get_child(x, 1), 0));
  starpu_data_unpartition(x, STARPU_MAIN_RAM);
  starpu_data_unregister(x);
  CHECK(!memcmp(seconds, (unsigned[]){10, 20, 33, 44}, sizeof seconds));
  starpu_shutdown();
}

TEST(OwnInterface, IsCutByItsFilter) {
  start();
  fold_second_half(0);
}

static void fill_pair(void** buffers, void* argument) {
  const struct pair* pair = buffers[0];
  for (unsigned i = 0; i < 2 * pair->length; ++i) {
    unsigned* element = (unsigned*)pair->arrays[i % 2] + i / 2;
    *element = argument ? *element + 1 : 0;
  }
}

static void add_pairs(void** buffers, void* argument) {
  (void)argument;
  const struct pair *to = buffers[0], *from = buffers[1];
  for (unsigned i = 0; i < 2 * to->length; ++i)
    ((unsigned*)to->arrays[i % 2])[i / 2] += ((unsigned*)from->arrays[i % 2])[i / 2];
}

TEST(OwnInterface, GetsPrivateCopiesForAReduction) {
  static struct starpu_codelet
      clear = {.cpu_funcs = {fill_pair}, .nbuffers = 1, .modes = {STARPU_W}},
      add = {.cpu_funcs = {add_pairs}, .nbuffers = 2, .modes = {STARPU_RW, STARPU_R}},
      count = {.cpu_funcs = {fill_pair}, .nbuffers = 1, .modes = {STARPU_REDUX}};
  start();
  starpu_data_handle_t x = register_at(STARPU_MAIN_RAM);
  starpu_data_set_reduction_methods(x, &add, &clear);
  for (int i = 0; i < 100; ++i)
    CHECK_OK(starpu_task_insert(&count, STARPU_REDUX, x, STARPU_VALUE, &i, sizeof i, 0));
  starpu_data_unregister(x);
  starpu_shutdown();
  CHECK_EQ(firsts[3], 104);
  CHECK_EQ(seconds[0], 110);
  CHECK_EQ(allocations, 0);
}

TEST(Packing, ClosesTheGapsOfAMatrix) {
  start();
  unsigned from[12], to[9] = {0};
  count_up(from, 12);
  starpu_data_handle_t a, b;
  starpu_matrix_data_register(&a, STARPU_MAIN_RAM, (uintptr_t)from, 4, 2, 3, sizeof *from);
  starpu_matrix_data_register(&b, STARPU_MAIN_RAM, (uintptr_t)to, 3, 2, 3, sizeof *to);
  void* packed;
  starpu_ssize_t bytes;
  CHECK_OK(starpu_data_pack(a, &packed, &bytes));
  CHECK_EQ(bytes, 24);
  CHECK_OK(starpu_data_unpack(b, packed, bytes));
  CHECK(!memcmp(to, (unsigned[]){0, 1, 0, 4, 5, 0, 8, 9, 0}, sizeof to));
  starpu_data_unregister(a);
  starpu_data_unregister(b);
  starpu_shutdown();
}

/* StarPU 1.3 cannot copy handles with such an interface. */
#if ON_PLAIT

static void fold_in_turns(int first, int second) {
  starpu_data_handle_t home = register_at(STARPU_MAIN_RAM), copy = register_at(-1);
  CHECK_OK(starpu_data_cpy(copy, home, 1, NULL, NULL));
  for (int i = 0; i < 6; ++i)
    CHECK_OK(starpu_task_insert(&fold_on[i % 2 ? second : first], STARPU_RW, copy, 0));
  CHECK_OK(starpu_data_cpy(home, copy, 1, NULL, NULL));
  CHECK_OK(starpu_task_insert(&fold_on[second], STARPU_RW, home, 0));
  starpu_data_unregister(copy);
  starpu_data_unregister(home);
  starpu_shutdown();
  CHECK(!memcmp(seconds, (unsigned[]){17, 34, 51, 68}, sizeof seconds));
  CHECK_EQ(allocations, 0);
}

TEST(OwnInterface, IsAllocatedCopiedAndFreedByItsMethods) {
  start();
  fold_in_turns(0, 0);
}

TEST(OwnInterface, TravelsToADeviceByAnyToAny) {
  start_device();
  fold_in_turns(0, 1);
}

static int copy_pair_now(void* from, unsigned from_node, void* to, unsigned to_node) {
  return copy_pair(from, from_node, to, to_node, NULL);
}

TEST(OwnInterface, TravelsToADeviceByMethodsForItsKind) {
  pair_methods = (struct starpu_data_copy_methods){.ram_to_ram = copy_pair_now,
                                                   .ram_to_cuda = copy_pair_now,
                                                   .cuda_to_ram = copy_pair_now,
                                                   .ram_to_opencl = copy_pair_now,
                                                   .opencl_to_ram = copy_pair_now};
  const unsigned device = start_device();
  starpu_data_handle_t x = register_at(STARPU_MAIN_RAM);
  CHECK_EQ(starpu_data_fetch_on_node(x, device, 0), -ENOTSUP);
  starpu_data_unregister(x);
  fold_in_turns(0, 1);
}

TEST(OwnInterface, IsCopiedWithinADevice) {
  start_device_beside(0);
  fold_in_turns(1, 1);
}

TEST(OwnInterface, HasPartsOnADevice) {
  start_device();
  fold_second_half(1);
}

/* The device's format is the negative of the CPU's. */
static int conversions;

static void to_device_format(void** buffers, void* argument) {
  (void)argument;
  int value;
  device_read((uintptr_t)STARPU_MULTIFORMAT_GET_CPU_PTR(buffers[0]), 0, &value, sizeof value);
  const long wide = -value;
  device_write((uintptr_t)STARPU_MULTIFORMAT_GET_OPENCL_PTR(buffers[0]), 0, &wide, sizeof wide);
  ++conversions;
}

static void to_cpu_format(void** buffers, void* argument) {
  (void)argument;
  *(int*)STARPU_MULTIFORMAT_GET_CPU_PTR(buffers[0]) =
      (int)-*(long*)STARPU_MULTIFORMAT_GET_OPENCL_PTR(buffers[0]);
  ++conversions;
}

static void decrement_on_device(void** buffers, void* argument) {
  (void)argument;
  long wide;
  device_read((uintptr_t)STARPU_MULTIFORMAT_GET_OPENCL_PTR(buffers[0]), 0, &wide, sizeof wide);
  --wide;
  device_write((uintptr_t)STARPU_MULTIFORMAT_GET_OPENCL_PTR(buffers[0]), 0, &wide, sizeof wide);
}

TEST(Multiformat, IsConvertedOnlyWhenItChangesSides) {
  static struct starpu_codelet up = {ON_DEVICE(to_device_format)},
                               down = {.cpu_funcs = {to_cpu_format}},
                               step = {ON_DEVICE(decrement_on_device), .nbuffers = 1};
  struct starpu_multiformat_data_interface_ops formats = {.cpu_elemsize = sizeof(int),
                                                          .opencl_elemsize = sizeof(long),
                                                          .cuda_elemsize = sizeof(long),
                                                          .cpu_to_cuda_cl = &up,
                                                          .cuda_to_cpu_cl = &down,
                                                          .cpu_to_opencl_cl = &up,
                                                          .opencl_to_cpu_cl = &down};
  start_device();
  int value = 10;
  starpu_data_handle_t x;
  starpu_multiformat_data_register(&x, STARPU_MAIN_RAM, &value, 1, &formats);
  for (int i = 0; i < 3; ++i) CHECK_OK(starpu_task_insert(&step, STARPU_RW, x, 0));
  CHECK_OK(starpu_data_acquire(x, STARPU_R));
  CHECK_OK(starpu_data_acquire(x, STARPU_R));
  CHECK_EQ(value, 13);
  starpu_data_release(x);
  starpu_data_release(x);
  CHECK_OK(starpu_task_insert(&step, STARPU_RW, x, 0));
  starpu_data_unregister(x);
  CHECK_EQ(value, 14);
  CHECK_EQ(conversions, 4);
  starpu_shutdown();
}

#endif
