/* Where tasks go and how they end when there is a device. It is worker 0, and the CPU's are 1, 2.
 */
#include "common.h"

static void note_worker(void** buffers, void* argument) {
  (void)buffers;
  (void)argument;
  note((char)('0' + starpu_worker_get_id()));
}
static struct starpu_codelet anywhere = {.cpu_funcs = {note_worker}, .opencl_funcs = {note_worker}};

static int not_on_the_cpu(unsigned worker, struct starpu_task* task, unsigned implementation) {
  (void)task;
  (void)implementation;
  return starpu_worker_get_type((int)worker) != STARPU_CPU_WORKER;
}

TEST(TasksWithADevice, GoWhereTheyAreAllowed) {
  struct starpu_codelet choosy = anywhere;
  choosy.can_execute = not_on_the_cpu;
  start_with(2, 1, 0);
  int device = 0;
  int second = 2;
  const unsigned on_device =
      starpu_sched_ctx_create(&device, 1, "device", STARPU_SCHED_CTX_POLICY_NAME, "eager", 0);
  const unsigned on_cpu =
      starpu_sched_ctx_create(&second, 1, "cpu", STARPU_SCHED_CTX_POLICY_NAME, "eager", 0);
  CHECK_OK(starpu_task_insert(&choosy, STARPU_TASK_SYNCHRONOUS, 1, 0));
  CHECK_OK(starpu_task_insert(&anywhere, STARPU_EXECUTE_WHERE, STARPU_OPENCL,
                              STARPU_TASK_SYNCHRONOUS, 1, 0));
  CHECK_OK(
      starpu_task_insert(&anywhere, STARPU_SCHED_CTX, on_device, STARPU_TASK_SYNCHRONOUS, 1, 0));
  CHECK_OK(starpu_task_insert(&anywhere, STARPU_SCHED_CTX, on_cpu, STARPU_TASK_SYNCHRONOUS, 1, 0));
  CHECK_EQ(starpu_task_insert(&noting, STARPU_SCHED_CTX, on_device, 0), -ENODEV);
  CHECK_NOTES("0002");
  starpu_shutdown();
}

static struct starpu_task* _Atomic kept_on_device;
static atomic_int device_kernels;

static void keep_first_task(void** buffers, void* argument) {
  (void)buffers;
  (void)argument;
  if (device_kernels == 0) {
    starpu_task_end_dep_add(starpu_task_get_current(), 1);
    kept_on_device = starpu_task_get_current();
  }
  ++device_kernels;
}

TEST(TasksWithADevice, AreKeptFromEndingThereToo) {
  struct starpu_codelet cl = {.opencl_funcs = {keep_first_task},
                              .opencl_flags = {STARPU_OPENCL_ASYNC},
                              .nbuffers = 1,
                              .modes = {STARPU_RW}};
  start_with(2, 1, 0);
  int value = 0;
  starpu_data_handle_t handle = int_handle(&value);
  for (int i = 0; i < 2; ++i) CHECK_OK(starpu_task_insert(&cl, STARPU_RW, handle, 0));
  await_at_least(&device_kernels, 1);
  linger();
  CHECK_EQ(device_kernels, 1);
  starpu_task_end_dep_release(kept_on_device);
  starpu_data_unregister(handle);
  CHECK_EQ(device_kernels, 2);
  starpu_shutdown();
}

static void notify_late(void* argument) {
  (void)argument;
  CHECK_EQ(starpu_worker_get_id(), 0);
  linger();
  starpu_tag_notify_from_apps(1);
}

TEST(TasksWithADevice, CallBackAsItsWorkerAndShutdownWaitsForThat) {
  start_with(2, 1, 0);
  starpu_tag_declare_deps(2, 1, (starpu_tag_t)1);
  CHECK_OK(
      starpu_task_insert(&anywhere, STARPU_TAG, (starpu_tag_t)2, STARPU_EXECUTE_ON_WORKER, 1, 0));
  CHECK_OK(
      starpu_task_insert(&anywhere, STARPU_CALLBACK, notify_late, STARPU_EXECUTE_ON_WORKER, 0, 0));
  starpu_shutdown();
  CHECK_NOTES("01");
}

static void add_in_main_memory(void** buffers, void* argument) {
  (void)argument;
  CHECK_EQ(starpu_task_get_current_data_node(0), STARPU_MAIN_RAM);
  CHECK_EQ(starpu_task_get_current_data_node(1), starpu_worker_get_memory_node(0));
  ++INT_IN(buffers[0]);
}

TEST(TasksWithADevice, GetDataInMainMemoryIfTheCodeletSays) {
  struct starpu_codelet cl = {.opencl_funcs = {add_in_main_memory},
                              .nbuffers = 2,
                              .modes = {STARPU_RW, STARPU_R},
                              .specific_nodes = 1,
                              .nodes = {STARPU_SPECIFIC_NODE_CPU, STARPU_SPECIFIC_NODE_LOCAL}};
  start_with(2, 1, 0);
  int values[2] = {0};
  starpu_data_handle_t sum = int_handle(&values[0]);
  starpu_data_handle_t other = int_handle(&values[1]);
  for (int i = 0; i < 3; ++i) CHECK_OK(starpu_task_insert(&cl, STARPU_RW, sum, STARPU_R, other, 0));
  starpu_data_unregister(sum);
  starpu_data_unregister(other);
  CHECK_EQ(values[0], 3);
  starpu_shutdown();
}
