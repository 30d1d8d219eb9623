#include <math.h>

#include "check.h"

static void nap(void* buffers[], void* argument) {
  (void)buffers, (void)argument;
  starpu_sleep(0.002F);
}

static void call_back(void* argument) { (void)argument; }

static struct starpu_codelet napper = {
    .cpu_funcs = {nap}, .opencl_funcs = {nap}, .nbuffers = STARPU_VARIABLE_NBUFFERS, .name = "nap"};

static struct starpu_task* run_one(void) {
  struct starpu_task* task = starpu_task_create();
  task->cl = &napper;
  task->callback_func = call_back;
  task->synchronous = 1;
  task->destroy = 0;
  CHECK_OK(starpu_task_submit(task));
  return task;
}

static double microseconds(struct timespec time) { return starpu_timing_timespec_to_us(&time); }

TEST(Profiling, TimesATaskOnlyWhileItIsEnabled) {
  start();
  struct starpu_task* task = run_one();
  CHECK(task->profiling_info == NULL);
  starpu_task_destroy(task);

  CHECK_EQ(starpu_profiling_status_set(STARPU_PROFILING_ENABLE), STARPU_PROFILING_DISABLE);
  const double before = starpu_timing_now();
  task = run_one();
  const struct starpu_profiling_task_info* info = task->profiling_info;
  CHECK(before <= microseconds(info->submit_time) + 1);
  CHECK(starpu_timespec_cmp(&info->submit_time, &info->start_time, <=));
  CHECK(microseconds(info->end_time) - microseconds(info->start_time) >= 1999);
  CHECK(starpu_timespec_cmp(&info->end_time, &info->callback_start_time, <=));
  CHECK(starpu_timespec_cmp(&info->callback_start_time, &info->callback_end_time, <=));
  CHECK(info->workerid == 0 || info->workerid == 1);
  starpu_task_destroy(task);
  starpu_shutdown();
}

/* Returns the tasks since the last call, and adds up their time. */
static int executed_tasks(double* time) {
  int tasks = 0;
  for (int worker = 0; worker < (int)starpu_worker_get_count(); ++worker) {
    struct starpu_profiling_worker_info info;
    CHECK_OK(starpu_profiling_worker_get_info(worker, &info));
    tasks += info.executed_tasks;
    *time += microseconds(info.executing_time);
  }
  return tasks;
}

TEST(Profiling, WorkersCountTheirTasksSinceTheLastReading) {
  setenv("STARPU_PROFILING", "1", 1);
  start();
  for (int i = 0; i < 6; ++i) CHECK_OK(starpu_task_insert(&napper, 0));
  starpu_task_wait_for_all();
  double time = 0;
  CHECK_EQ(executed_tasks(&time), 6);
  CHECK(time >= 6 * 1999);
  CHECK_EQ(executed_tasks(&time), 0);
  starpu_shutdown();
}

TEST(Profiling, BusesCountTheBytesEachWay) {
  start_with(0, 1, 0);
  starpu_profiling_status_set(STARPU_PROFILING_ENABLE);
  static char bytes[3072];
  starpu_data_handle_t input;
  starpu_data_handle_t both;
  starpu_vector_data_register(&input, STARPU_MAIN_RAM, (uintptr_t)bytes, 2048, 1);
  starpu_vector_data_register(&both, STARPU_MAIN_RAM, (uintptr_t)(bytes + 2048), 1024, 1);
  CHECK_OK(starpu_task_insert(&napper, STARPU_R, input, STARPU_RW, both, 0));
  starpu_data_unregister(input);
  starpu_data_unregister(both);

  const int device = (int)starpu_worker_get_memory_node(0);
  const int up = starpu_bus_get_id(STARPU_MAIN_RAM, device);
  CHECK(starpu_bus_get_src(up) == STARPU_MAIN_RAM && starpu_bus_get_dst(up) == device);
  struct starpu_profiling_bus_info info;
  starpu_bus_get_profiling_info(up, &info);
  CHECK(info.transferred_bytes == 3072 && info.transfer_count == 2);
  starpu_bus_get_profiling_info(starpu_bus_get_id(device, STARPU_MAIN_RAM), &info);
  CHECK(info.transferred_bytes == 1024 && info.transfer_count == 1);
  CHECK(starpu_transfer_predict(0, device, 1 << 20) > starpu_transfer_predict(0, device, 1));
  starpu_shutdown();
}

#if ON_PLAIT
TEST(Bound, IsTheMeasuredWorkSharedAmongTheWorkers) {
  start();
  starpu_profiling_status_set(STARPU_PROFILING_ENABLE);
  starpu_bound_start(0, 0);
  for (int i = 0; i < 6; ++i) CHECK_OK(starpu_task_insert(&napper, 0));
  starpu_bound_stop();
  starpu_task_wait_for_all();
  double time = 0;
  executed_tasks(&time);
  starpu_task_destroy(run_one());
  double bound = 0;
  starpu_bound_compute(&bound, NULL, 0);
  CHECK(fabs(bound * 1000 / (time / 2) - 1) < 1e-4);
  starpu_shutdown();
}

TEST(Bound, SharesWorkBetweenTypesOfWorkerByTheirSpeed) {
  start_with(1, 1, 0);
  starpu_profiling_status_set(STARPU_PROFILING_ENABLE);
  starpu_bound_start(0, 0);
  double speed = 0;
  for (int worker = 0; worker < 2; ++worker) {
    CHECK_OK(starpu_task_insert(&napper, STARPU_EXECUTE_ON_WORKER, worker, 0));
    starpu_task_wait_for_all();
    double time = 0;
    executed_tasks(&time);
    speed += 1000 / time;
  }
  double bound = 0;
  starpu_bound_compute(&bound, NULL, 0);
  CHECK(fabs(bound * speed / 2 - 1) < 1e-4);
  starpu_shutdown();
}

TEST(Bound, DrawsTheDependenciesOfTheAccesses) {
  start();
  starpu_data_handle_t handle;
  starpu_void_data_register(&handle);
  starpu_bound_start(1, 0);
  const int modes[] = {STARPU_W, STARPU_R, STARPU_R, STARPU_RW};
  for (int i = 0; i < 4; ++i) CHECK_OK(starpu_task_insert(&napper, modes[i], handle, 0));
  starpu_data_unregister(handle);
  char* text = NULL;
  size_t size = 0;
  FILE* output = open_memstream(&text, &size);
  starpu_bound_print_dot(output);
  starpu_bound_print_lp(output);
  starpu_bound_print_mps(output);
  fclose(output);
  CHECK(strstr(text, "t1 -> t3") && strstr(text, "t2 -> t4") && !strstr(text, "t2 -> t3"));
  CHECK(strstr(text, "k0: +n0_0 = 4;") && strstr(text, "counts k0 4"));
  free(text);
  starpu_shutdown();
}
#endif
