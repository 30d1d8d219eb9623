/* What handles cost through StarPU's API, with empty kernels: the median of five runs. */
#include <starpu.h>

enum { count = 20000, length = 64, runs = 5 };

static float values[count][length];
static starpu_data_handle_t handles[count];

static void nothing(void** buffers, void* argument) { (void)buffers, (void)argument; }

static struct starpu_codelet empty = {.cpu_funcs = {nothing}, .nbuffers = STARPU_VARIABLE_NBUFFERS};
static struct starpu_codelet clear = {.cpu_funcs = {nothing}, .nbuffers = 1, .modes = {STARPU_W}};
static struct starpu_codelet merge = {
    .cpu_funcs = {nothing}, .nbuffers = 2, .modes = {STARPU_RW, STARPU_R}};

static void use(starpu_data_handle_t handle, int mode) {
  STARPU_CHECK_RETURN_VALUE(starpu_task_insert(&empty, mode, handle, 0), "starpu_task_insert");
}

static starpu_data_handle_t enrol(float* at, unsigned elements) {
  starpu_data_handle_t handle;
  starpu_vector_data_register(&handle, at ? STARPU_MAIN_RAM : -1, (uintptr_t)at, elements,
                              sizeof *at);
  return handle;
}

static void unused(void) {
  for (int i = 0; i < count; ++i) starpu_data_unregister(enrol(values[i], length));
}

static void used_once(void) {
  for (int i = 0; i < count; ++i) use(handles[i] = enrol(values[i], length), STARPU_RW);
  for (int i = 0; i < count; ++i) starpu_data_unregister(handles[i]);
}

static void temporaries(void) {
  for (int i = 0; i < count; ++i) {
    starpu_data_handle_t handle = enrol(NULL, length);
    use(handle, STARPU_W);
    use(handle, STARPU_R);
    starpu_data_unregister_submit(handle);
  }
  starpu_task_wait_for_all();
}

static void parts(void) {
  struct starpu_data_filter filter = {.filter_func = starpu_vector_filter_block, .nchildren = 100};
  starpu_data_handle_t whole = enrol(values[0], 100 * length);
  for (int round = 0; round < count / 100; ++round) {
    starpu_data_partition(whole, &filter);
    for (unsigned i = 0; i < 100; ++i) use(starpu_data_get_child(whole, i), STARPU_RW);
    starpu_data_unpartition(whole, STARPU_MAIN_RAM);
  }
  starpu_data_unregister(whole);
}

static void acquisitions(void) {
  starpu_data_handle_t handle = enrol(values[0], length);
  for (int i = 0; i < count; ++i) {
    starpu_data_acquire(handle, STARPU_RW);
    starpu_data_release(handle);
  }
  starpu_data_unregister(handle);
}

static void tasks_in_mode(int mode, unsigned consistent) {
  starpu_data_handle_t handle = enrol(values[0], length);
  starpu_data_set_reduction_methods(handle, &merge, &clear);
  starpu_data_set_sequential_consistency_flag(handle, consistent);
  for (int i = 0; i < count; ++i) use(handle, mode);
  starpu_task_wait_for_all();
  starpu_data_unregister(handle);
}

static void reductions(void) { tasks_in_mode(STARPU_REDUX, 1); }
static void scratch(void) { tasks_in_mode(STARPU_SCRATCH, 1); }
static void commuting(void) { tasks_in_mode(STARPU_RW | STARPU_COMMUTE, 1); }
static void inconsistent(void) { tasks_in_mode(STARPU_RW, 0); }

static int by_value(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

static void report(const char* name, void (*body)(void)) {
  double times[runs];
  for (int run = 0; run < runs; ++run) {
    const double start = starpu_timing_now();
    body();
    times[run] = starpu_timing_now() - start;
  }
  qsort(times, runs, sizeof *times, by_value);
  printf("%-48s %8.0f ns\n", name, times[runs / 2] * 1000 / count);
}

int main(void) {
  struct starpu_conf conf;
  starpu_conf_init(&conf);
  conf.ncuda = conf.nopencl = 0;
  STARPU_CHECK_RETURN_VALUE(starpu_init(&conf), "starpu_init");
  printf("%u CPU workers\n", starpu_cpu_worker_get_count());
  report("register, unregister", unused);
  report("register, one task, unregister", used_once);
  report("no home, two tasks, unregister_submit", temporaries);
  report("a part: partition, one task, unpartition", parts);
  report("acquire, release", acquisitions);
  report("a task that reduces", reductions);
  report("a task with scratch memory", scratch);
  report("a task that commutes", commuting);
  report("a task without sequential consistency", inconsistent);
  starpu_shutdown();
}
