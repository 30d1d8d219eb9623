#include <fenv.h>
#include <math.h>
#include <starpu_scheduler.h>
#include <sys/stat.h>
#include <unistd.h>

#include "check.h"

#define CHECK_NEAR(got, wanted) CHECK(fabs((got) / (wanted)-1) < 0.02)

static void nothing(void* buffers[], void* argument) { (void)buffers, (void)argument; }

static struct starpu_perfmodel model = {.symbol = "some_kernel"};
static struct starpu_codelet codelet = {
    .cpu_funcs = {nothing}, .nbuffers = 1, .modes = {STARPU_W}, .model = &model};

static struct starpu_perfmodel_arch* cpu(void) {
  return starpu_worker_get_perf_archtype(0, STARPU_NMAX_SCHED_CTXS);
}

/* Returns the prediction for a task on so many bytes, after adding `runs` measurements. */
static double feed(unsigned bytes, int runs, double time) {
  struct starpu_task task;
  starpu_task_init(&task);
  task.cl = &codelet;
  starpu_vector_data_register(&task.handles[0], -1, 0, bytes, 1);
  starpu_task_expected_length(&task, cpu(), 0);
  for (int i = 0; i < runs; ++i) starpu_perfmodel_update_history(&model, &task, cpu(), 0, 0, time);
  const double expected = starpu_task_expected_length(&task, cpu(), 0);
  starpu_data_unregister(task.handles[0]);
  starpu_task_clean(&task);
  return expected;
}

static double expected(unsigned bytes) { return feed(bytes, 0, 0); }

TEST(Models, AHistoryPredictsOnlyTheShapesThatItHasSeenOftenEnough) {
  use_empty_store();
  start();
  model.type = STARPU_HISTORY_BASED;
  CHECK(isnan(feed(100, 3, 40)));
  CHECK_NEAR(feed(100, 20, 40), 40);
  CHECK_NEAR(feed(200, 20, 90), 90);
  CHECK_NEAR(expected(100), 40);
  CHECK(isnan(expected(150)));
  starpu_shutdown();
}

TEST(Models, ARegressionFindsAPowerLawAndKeepsItForTheNextRun) {
  use_empty_store();
  start();
  model.type = STARPU_REGRESSION_BASED;
  for (unsigned bytes = 16; bytes <= 4096; bytes *= 2) feed(bytes, 12, 3 * pow(bytes, 1.5));
  CHECK_NEAR(expected(100), 3000);
  CHECK(isnan(expected(100000)));
  starpu_shutdown();
  start();
  CHECK_NEAR(expected(100), 3000);
  starpu_shutdown();
}

TEST(Models, ARegressionWithOneSizeRaisesNoFloatingPointException) {
  use_empty_store();
  start();
  model.type = STARPU_NL_REGRESSION_BASED;
  feclearexcept(FE_ALL_EXCEPT);
  CHECK_NEAR(feed(100, 20, 40), 40);
  CHECK(!fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW));
  starpu_shutdown();
}

TEST(Models, ANonLinearRegressionFindsTheConstant) {
  use_empty_store();
  start();
  model.type = STARPU_NL_REGRESSION_BASED;
  for (unsigned bytes = 16; bytes <= 4096; bytes *= 2) feed(bytes, 12, 2.0 * bytes + 500);
  starpu_shutdown();
  start();
  CHECK_NEAR(expected(100), 700);
  CHECK_NEAR(expected(3000), 6500);
  starpu_shutdown();
}

static size_t constant_size(struct starpu_task* task, unsigned nimpl) {
  (void)task, (void)nimpl;
  return 7;
}

TEST(Models, ASizeBaseReplacesTheShapeOfTheData) {
  use_empty_store();
  start();
  model.type = STARPU_HISTORY_BASED;
  model.size_base = constant_size;
  feed(100, 20, 40);
  CHECK_NEAR(expected(999), 40);
  starpu_shutdown();
}

static double by_size(struct starpu_task* task, struct starpu_perfmodel_arch* arch, unsigned impl) {
  (void)arch, (void)impl;
  return 2.0 * starpu_vector_get_nx(task->handles[0]);
}

TEST(Models, ACostFunctionCanBeSetForOneArchitecture) {
  start();
  model.type = STARPU_PER_ARCH;
  starpu_perfmodel_init(&model);
  starpu_perfmodel_set_per_devices_cost_function(&model, 0, by_size, STARPU_CPU_WORKER, 0, 1, -1);
  CHECK_EQ(expected(21), 42);
  starpu_shutdown();
}

TEST_ABORTS(Models, RefuseToPredictWithoutTheirCostFunction, "lacks the cost function") {
  start();
  model.type = STARPU_COMMON;
  expected(1);
}

static void run_tasks(int count) {
  starpu_data_handle_t handle;
  starpu_vector_data_register(&handle, -1, 0, 64, 1);
  for (int i = 0; i < count; ++i) CHECK_OK(starpu_task_insert(&codelet, STARPU_W, handle, 0));
  starpu_data_unregister(handle);
}

static unsigned saved_runs(void) {
  struct starpu_perfmodel saved;
  memset(&saved, 0, sizeof saved);
  if (starpu_perfmodel_load_symbol(model.symbol, &saved) != 0) return 0;
  const unsigned runs = starpu_perfmodel_get_model_per_arch(&saved, cpu(), 0)->regression.nsample;
  starpu_perfmodel_unload_model(&saved);
  return runs;
}

TEST(Models, TasksAreMeasuredOnlyWhileCalibrating) {
  model.type = STARPU_REGRESSION_BASED;
  setenv("STARPU_CALIBRATE", "1", 1);
  use_empty_store();
  start();
  run_tasks(30);
  starpu_shutdown();
  unsetenv("STARPU_CALIBRATE");
  start();
  run_tasks(5);
  starpu_shutdown();
  start();
  CHECK_EQ(saved_runs(), 30);
  starpu_shutdown();
}

#if ON_PLAIT
static void two_parameters(struct starpu_task* task, double* parameters) {
  const unsigned bytes = starpu_vector_get_nx(task->handles[0]);
  parameters[0] = bytes % 10;
  parameters[1] = (bytes - bytes % 10) / 10.0;
}

TEST(Models, AMultipleRegressionFindsItsCoefficients) {
  use_empty_store();
  start();
  unsigned first[] = {2, 0};
  unsigned second[] = {1, 1};
  unsigned* combinations[] = {first, second};
  model.type = STARPU_MULTIPLE_REGRESSION_BASED;
  model.parameters = two_parameters;
  model.nparameters = model.ncombinations = 2;
  model.combinations = combinations;
  CHECK(isnan(feed(11, 5, 10 + 3 + 5)));
  for (int x = 1; x < 5; ++x)
    for (int y = 1; y < 5; ++y) feed(10 * y + x, 1, 10 + 3 * x * x + 5 * x * y);
  starpu_shutdown();
  start();
  CHECK_NEAR(expected(97), 10 + 3 * 49 + 5 * 63);
  starpu_shutdown();
}

TEST(Models, AFileThatIsCutShortIsIgnored) {
  use_empty_store();
  start();
  model.type = STARPU_HISTORY_BASED;
  feed(100, 20, 40);
  starpu_shutdown();
  char path[512];
  starpu_perfmodel_get_model_path(model.symbol, path, sizeof path);
  struct stat status;
  CHECK_OK(stat(path, &status));
  for (off_t size = status.st_size - 2; size >= 0; size -= 9) {
    CHECK_OK(truncate(path, size));
    start();
    CHECK(isnan(expected(100)));
    starpu_shutdown();
  }
}

/* Keeps a model, then puts `start_text` in place of the first `skipped` bytes of its file. */
static void keep_edited(const char* start_text, long skipped, char* path, size_t room) {
  use_empty_store();
  start();
  model.type = STARPU_HISTORY_BASED;
  feed(100, 20, 40);
  starpu_shutdown();
  starpu_perfmodel_get_model_path(model.symbol, path, room);
  char text[512] = {0};
  FILE* file = fopen(path, "r+");
  CHECK(fread(text, 1, sizeof text - 1, file) > 0 && fseek(file, 0, SEEK_SET) == 0);
  fprintf(file, "%s%s", start_text, text + skipped);
  CHECK_OK(fclose(file));
}

TEST(Models, AFileMayStartWithAByteOrderMark) {
  char path[512];
  keep_edited("\xEF\xBB\xBF", 0, path, sizeof path);
  start();
  CHECK_NEAR(expected(100), 40);
  starpu_shutdown();
}

/* Users keep such files, so this text never changes. */
TEST(Models, AFileOfVersionOneStaysReadable) {
  char path[512];
  keep_edited("", 0, path, sizeof path);
  FILE* file = fopen(path, "w");
  fputs("plait-starpu-model 1 4 \"some_kernel\"\n0 1 0 0 1 1 246820522 400 0 20 5400 1460000 0 ;\n",
        file);
  CHECK_OK(fclose(file));
  start();
  struct starpu_perfmodel kept = {.type = STARPU_HISTORY_BASED};
  CHECK_OK(starpu_perfmodel_load_file(path, &kept));
  CHECK_NEAR(starpu_perfmodel_history_based_expected_perf(&kept, cpu(), 246820522), 270);
  CHECK_OK(starpu_perfmodel_unload_model(&kept));
  starpu_shutdown();
}

TEST(Models, AFileOfALaterReleaseIsLeftAlone) {
  char path[512];
  keep_edited("plait-starpu-model 2", 20, path, sizeof path);
  start();
  CHECK(isnan(expected(100)));
  feed(100, 20, 70);
  starpu_shutdown();
  start();
  CHECK(isnan(expected(100)));
  starpu_shutdown();
}

TEST(Models, PrintTheirMeasurements) {
  use_empty_store();
  start();
  model.type = STARPU_HISTORY_BASED;
  feed(100, 20, 40);
  char* text = NULL;
  size_t size = 0;
  FILE* output = open_memstream(&text, &size);
  CHECK_OK(starpu_perfmodel_print_all(&model, "cpu", "mean", NULL, output));
  CHECK_EQ(starpu_perfmodel_print_all(&model, "cuda", "mean", NULL, output), -1);
  starpu_perfmodel_dump_xml(output, &model);
  fclose(output);
  CHECK(strncmp(text, "4.000000e+01\n<?xml", 18) == 0);
  CHECK(
      strstr(text, "size=\"100\" mean=\"4.000000e+01\" deviation=\"0.000000e+00\" nsample=\"20\""));
  free(text);
  starpu_shutdown();
}
#endif
