/* starpu_task_insert, and packed values. */
#include "common.h"

enum { most_bytes = 33000 };

static void check_bytes(void** buffers, void* values) {
  unsigned char bytes[most_bytes];
  int size = 0;
  double half = 0;
  starpu_codelet_unpack_args(values, &size, bytes, &half);
  for (int i = 0; i < size; ++i) CHECK_EQ(bytes[i], (unsigned char)(size + i));
  CHECK_EQ(half, size / 2.0);
  ++INT_IN(buffers[0]);
}

TEST(Insertion, CopiesValuesOfEverySize) {
  struct starpu_codelet cl = {.cpu_funcs = {check_bytes}, .nbuffers = 1};
  start();
  int runs = 0;
  starpu_data_handle_t handle = int_handle(&runs);
  // Every size up to 600, and those around the points above each power of two where storage
  // changes.
  int sizes = 0;
  for (int size = 0, power = 1024; size < most_bytes; ++size, ++sizes) {
    if (size == 600) size = power + 20;
    if (size == power + 30) size = (power *= 2) + 20;
    if (size >= most_bytes) break;
    unsigned char bytes[most_bytes];
    for (int i = 0; i < size; ++i) bytes[i] = (unsigned char)(size + i);
    double half = size / 2.0;
    CHECK_OK(starpu_task_insert(&cl, STARPU_VALUE, &size, sizeof size, STARPU_VALUE, bytes,
                                (size_t)size, STARPU_RW, handle, STARPU_VALUE, &half, sizeof half,
                                0));
  }
  starpu_data_unregister(handle);
  CHECK_EQ(sizes, 660);
  CHECK_EQ(runs, sizes);
  CHECK_EQ(cl.modes[0], STARPU_RW);
  starpu_shutdown();
}

static starpu_data_handle_t handles[40];

static void check_callback(void* argument) {
  int value = 0;
  starpu_codelet_unpack_args(starpu_task_get_current()->cl_arg, &value);
  note(value == 7 && argument == NULL ? 'c' : '?');
}

static void look_at_own_task(void** buffers, void* values) {
  struct starpu_task* task = starpu_task_get_current();
  CHECK(task == starpu_task_get_current());
  CHECK(task->cl_arg == values);
  CHECK(strcmp(starpu_task_get_name(task), "own") == 0);
  CHECK(task->priority == 1 && task->tag_id == 9 && task->flops == 2.5);
  CHECK_EQ(STARPU_TASK_GET_NBUFFERS(task), 2);
  CHECK(STARPU_TASK_GET_HANDLE(task, 1) == handles[1]);
  CHECK_EQ(STARPU_TASK_GET_MODE(task, 1), STARPU_R);
  INT_IN(buffers[0]) = INT_IN(buffers[1]);
  task->callback_func = check_callback;
}

TEST(Insertion, GivesAKernelItsTask) {
  struct starpu_codelet cl = {.cpu_funcs = {look_at_own_task},
                              .nbuffers = STARPU_VARIABLE_NBUFFERS};
  start();
  int values[] = {0, 7};
  for (int i = 0; i < 2; ++i) handles[i] = int_handle(&values[i]);
  CHECK(starpu_task_get_current() == NULL);
  CHECK_OK(starpu_task_insert(&cl, STARPU_W, handles[0], STARPU_R, handles[1], STARPU_VALUE,
                              &values[1], sizeof(int), STARPU_NAME, "own", STARPU_PRIORITY, 1,
                              STARPU_TAG_ONLY, (starpu_tag_t)9, STARPU_FLOPS, 2.5, 0));
  starpu_task_wait_for_all();
  for (int i = 0; i < 2; ++i) starpu_data_unregister(handles[i]);
  CHECK_EQ(values[0], 7);
  CHECK_NOTES("c");
  starpu_shutdown();
}

static void add_positions(void** buffers, void* argument) {
  (void)argument;
  struct starpu_task* task = starpu_task_get_current();
  for (unsigned i = 0; i < STARPU_TASK_GET_NBUFFERS(task); ++i) {
    CHECK(STARPU_TASK_GET_HANDLE(task, i) == handles[i]);
    INT_IN(buffers[i]) += (int)i;
  }
}

TEST(Insertion, TakesAnyNumberOfHandles) {
  int values[40] = {0};
  enum starpu_data_access_mode modes[40];
  struct starpu_data_descr accesses[40];
  struct starpu_codelet open = {.cpu_funcs = {add_positions}, .nbuffers = STARPU_VARIABLE_NBUFFERS};
  struct starpu_codelet fixed = {.cpu_funcs = {add_positions}, .nbuffers = 40, .dyn_modes = modes};
  start();
  for (int i = 0; i < 40; ++i) {
    accesses[i].handle = handles[i] = int_handle(&values[i]);
    accesses[i].mode = modes[i] = STARPU_RW;
  }
  CHECK_OK(starpu_task_insert(&open, STARPU_DATA_MODE_ARRAY, accesses, 40, 0));
  CHECK_OK(starpu_task_submit(starpu_task_build(&open, STARPU_DATA_MODE_ARRAY, accesses, 40, 0)));
  CHECK_OK(starpu_task_insert(&fixed, STARPU_DATA_ARRAY, handles, 40, 0));
  for (int i = 0; i < 40; ++i) {
    starpu_data_unregister(handles[i]);
    CHECK_EQ(values[i], 3 * i);
  }
  starpu_shutdown();
}

static void note_value(void** buffers, void* values) {
  (void)buffers;
  char event = 0;
  starpu_codelet_unpack_args(values, &event);
  note(event);
}

/* AddressSanitizer sees whether each pointer is freed once. */
TEST(Insertion, OwnsTheArgumentsThatItIsGiven) {
  struct starpu_codelet cl = {.cpu_funcs = {note_value}};
  start();
  for (int waits = 0; waits < 2; ++waits) {
    void* values = NULL;
    size_t size = 0;
    starpu_codelet_pack_args(&values, &size, STARPU_VALUE, "a", (size_t)1, 0);
    CHECK(size >= sizeof(int) + sizeof(size_t) + 1);
    CHECK_OK(starpu_task_insert(&cl, STARPU_CL_ARGS, values, size,
                                waits ? STARPU_TASK_SYNCHRONOUS : 0, 1, STARPU_CALLBACK_ARG,
                                waits ? malloc(1) : NULL, 0));
  }
  starpu_task_wait_for_all();
  CHECK_NOTES("aa");
  starpu_shutdown();
}

TEST(Values, CanBeUnpackedInParts) {
  int numbers[] = {1, 2, 3};
  struct starpu_codelet_pack_arg_data state;
  starpu_codelet_pack_arg_init(&state);
  for (int i = 0; i < 3; ++i) starpu_codelet_pack_arg(&state, &numbers[i], sizeof(int));
  void* values = NULL;
  size_t size = 0;
  starpu_codelet_pack_arg_fini(&state, &values, &size);
  char rest[64];
  int got[3] = {0};
  starpu_codelet_unpack_args_and_copyleft(values, rest, sizeof rest, &got[0], NULL);
  starpu_codelet_unpack_args(rest, &got[1], &got[2]);
  CHECK(memcmp(got, numbers, sizeof got) == 0);
#if ON_PLAIT
  void* copy = NULL;
  starpu_codelet_unpack_arg_init(&state, values, size);
  starpu_codelet_unpack_discard_arg(&state);
  starpu_codelet_unpack_arg(&state, &got[0], sizeof(int));
  starpu_codelet_dup_arg(&state, &copy, &size);
  CHECK(got[0] == 2 && size == sizeof(int) && *(int*)copy == 3);
  free(copy);
#endif
  free(values);
}

TEST_ABORTS(Insertion, RefusesAModeThatTheCodeletDoesNotHave, "'increment' has mode 3") {
  start();
  int value = 0;
  starpu_task_insert(&increment, STARPU_R, int_handle(&value), 0);
}

TEST_ABORTS(Insertion, RefusesTooFewHandles, "takes 1 handles, but the call gives 0") {
  start();
  starpu_task_insert(&increment, 0);
}

TEST_ABORTS(Insertion, RefusesAnUnknownKeyword, "does the list end with 0") {
  start();
  starpu_task_insert(&noting, 200 << 17, 0);
}

#if ON_PLAIT
TEST(Insertion, SkipsAHandleWithoutAMode) {
  start();
  int value = 0;
  starpu_data_handle_t handle = int_handle(&value);
  CHECK_OK(starpu_task_insert(&increment, STARPU_NONE, NULL, STARPU_RW, handle, 0));
  CHECK_EQ(starpu_task_insert(&noting, STARPU_VALUE, &value, (size_t)0, STARPU_CL_ARGS_NFREE,
                              &value, sizeof value, 0),
           -EINVAL);
  starpu_data_unregister(handle);
  CHECK_EQ(value, 1);
  starpu_shutdown();
}

TEST_ABORTS(Values, AreNotUnpackedIntoAnotherSize, "has 4 bytes, not 8") {
  void* values = NULL;
  size_t size = 0;
  struct starpu_codelet_pack_arg_data state;
  starpu_codelet_pack_args(&values, &size, STARPU_VALUE, "abc", (size_t)4, 0);
  starpu_codelet_unpack_arg_init(&state, values, size);
  starpu_codelet_unpack_arg(&state, &size, 8);
}
#endif
