/* Lists and selects cases with GoogleTest's options, so that CMake's discovery finds them.
 * A filter is the start of a name, or the whole of one. */
#include "check.h"

#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

struct test {
  const char* name;
  void (*body)(void);
  const char* last_words;
};

static struct test tests[1024];
static int test_count;

void add_test(const char* name, void (*body)(void), const char* last_words) {
  CHECK(test_count < (int)(sizeof tests / sizeof *tests));
  tests[test_count++] = (struct test){name, body, last_words};
}

void check_that(int holds, const char* text, const char* file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: not true: %s\n", file, line, text);
  _exit(1);
}

void check_equal(long double got, long double wanted, const char* text, const char* file,
                 int line) {
  if (got == wanted) return;
  fprintf(stderr, "%s:%d: %s is %.19Lg, not %.19Lg\n", file, line, text, got, wanted);
  _exit(1);
}

enum { skipped = 77 };

void skip(const char* reason) {
  fprintf(stderr, "[  SKIPPED ] %s\n", reason);
  _exit(skipped);
}

static char store[] = "/tmp/plait-models-XXXXXX";

static int remove_entry(const char* path, const struct stat* status, int kind, struct FTW* place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

static void remove_store(void) { nftw(store, remove_entry, 8, FTW_DEPTH | FTW_PHYS); }

void use_empty_store(void) {
  CHECK(mkdtemp(store) != NULL);
  atexit(remove_store);
  unsetenv("STARPU_PERF_MODEL_DIR");
  setenv("STARPU_HOME", store, 1);
}

void start(void) { start_with(2, 0, 0); }

void start_with(int cpu_workers, int opencl_devices, int cuda_devices) {
  if (opencl_devices > 0) setenv("STARPU_OPENCL_ON_CPUS", "1", 0);
  struct starpu_conf conf;
  CHECK_OK(starpu_conf_init(&conf));
  conf.ncpus = cpu_workers;
  conf.nopencl = opencl_devices;
  conf.ncuda = cuda_devices;
  const int status = starpu_init(&conf);
  if (status == -ENODEV && cpu_workers == 0) skip("there is no such device");
  CHECK_OK(status);
  if ((int)starpu_opencl_worker_get_count() < opencl_devices) skip("there is no OpenCL device");
  if ((int)starpu_cuda_worker_get_count() < cuda_devices) skip("there is no CUDA device");
}

static int passes(const struct test* test) {
  FILE* errors = test->last_words ? tmpfile() : NULL;
  fflush(NULL);
  const pid_t child = fork();
  if (child == 0) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (errors) dup2(fileno(errors), STDERR_FILENO);
    test->body();
    exit(0);
  }
  int status = 0;
  CHECK(waitpid(child, &status, 0) == child);
  int passed = status == 0;
  if (errors) {
    static char said[1 << 16];
    CHECK_OK(fseek(errors, 0, SEEK_SET));
    said[fread(said, 1, sizeof said - 1, errors)] = '\0';
    fclose(errors);
    passed = WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT &&
             (!ON_PLAIT || strstr(said, test->last_words));
    if (!passed) fprintf(stderr, "%sexpected an abort with: %s\n", said, test->last_words);
  }
  if (WIFSIGNALED(status) && !passed) fprintf(stderr, "%s\n", strsignal(WTERMSIG(status)));
  return passed || (WIFEXITED(status) && WEXITSTATUS(status) == skipped);
}

int main(int argc, char** argv) {
  const char* filter = "";
  /* The cases choose their own workers, and keep nothing in the user's folders. */
  const char* settings[] = {"STARPU_NCPU",    "STARPU_NCPUS", "STARPU_NCUDA",
                            "STARPU_NOPENCL", "STARPU_SCHED", "STARPU_PERF_MODEL_DIR"};
  for (size_t i = 0; i < sizeof settings / sizeof *settings; ++i) unsetenv(settings[i]);
  if (ON_PLAIT) {
    unsetenv("STARPU_HOME");
    unsetenv("STARPU_WORKERS_NOBIND");
  }
  for (int i = 1; i < argc; ++i) {
    if (strncmp(argv[i], "--gtest_filter=", 15) == 0) filter = argv[i] + 15;
    if (argv[i][0] != '-') filter = argv[i];
    if (strcmp(argv[i], "--gtest_list_tests") != 0) continue;
    for (const struct test* test = tests; test < tests + test_count; ++test) {
      const char* behaviour = strchr(test->name, '.') + 1;
      printf("%.*s\n  %s\n", (int)(behaviour - test->name), test->name, behaviour);
    }
    return 0;
  }
  int is_whole_name = 0;
  for (int i = 0; i < test_count; ++i) is_whole_name |= strcmp(tests[i].name, filter) == 0;
  int ran = 0;
  int failed = 0;
  for (const struct test* test = tests; test < tests + test_count; ++test) {
    if (strstr(test->name, filter) != test->name) continue;
    if (is_whole_name && strcmp(test->name, filter) != 0) continue;
    const int passed = passes(test);
    if (!passed) printf("FAILED %s\n", test->name);
    failed += !passed;
    ++ran;
  }
  printf("%d of %d failed\n", failed, ran);
  return failed > 0 || ran == 0;
}
