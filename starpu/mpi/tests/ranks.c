#include "ranks.h"

int rank, ranks, runs;

static struct {
  const char* name;
  void (*body)(void);
} cases[128];
static int case_count;

static long values[64];
static starpu_data_handle_t handles[64];
static int handle_count;

void add_case(const char* name, void (*body)(void)) {
  CHECK(case_count < (int)(sizeof cases / sizeof *cases));
  cases[case_count].name = name;
  cases[case_count++].body = body;
}

void start_ranks(void) {
  int is_initialised = 0;
  MPI_Initialized(&is_initialised);
  struct starpu_conf conf;
  CHECK_OK(starpu_conf_init(&conf));
  conf.ncpus = ON_PLAIT ? 2 : 1; /* StarPU's workers spin. */
  conf.ncuda = conf.nopencl = 0;
  CHECK_OK(starpu_mpi_init_conf(NULL, NULL, !is_initialised, WORLD, &conf));
  CHECK_OK(starpu_mpi_comm_rank(WORLD, &rank));
  CHECK_OK(starpu_mpi_comm_size(WORLD, &ranks));
}

void barrier(void) { CHECK_OK(ON_PLAIT ? starpu_mpi_barrier(WORLD) : MPI_Barrier(WORLD)); }

static starpu_data_handle_t variable(long value, int home) {
  CHECK(handle_count < (int)(sizeof values / sizeof *values));
  values[handle_count] = value;
  starpu_variable_data_register(&handles[handle_count], home,
                                home < 0 ? 0 : (uintptr_t)&values[handle_count], sizeof value);
  return handles[handle_count++];
}

starpu_data_handle_t number(long value) { return variable(value, STARPU_MAIN_RAM); }

starpu_data_handle_t owned(long value, int owner) {
  const int is_here = owner == rank || owner == STARPU_MPI_PER_NODE;
  starpu_data_handle_t handle = variable(value, is_here ? STARPU_MAIN_RAM : -1);
  starpu_mpi_data_register(handle, 1000 + handle_count, owner);
  return handle;
}

long value_of(starpu_data_handle_t handle) {
  CHECK_OK(starpu_data_acquire(handle, STARPU_R));
  const long value = *(long*)starpu_variable_get_local_ptr(handle);
  starpu_data_release(handle);
  return value;
}

void set_value(starpu_data_handle_t handle, long value) {
  CHECK_OK(starpu_data_acquire(handle, STARPU_W));
  *(long*)starpu_variable_get_local_ptr(handle) = value;
  starpu_data_release(handle);
}

void check_on_owner(starpu_data_handle_t handle, long value) {
  if (starpu_mpi_data_get_rank(handle) == rank) CHECK_EQ(value_of(handle), value);
}

void count_call(void* counter) { __atomic_add_fetch((int*)counter, 1, __ATOMIC_SEQ_CST); }

static void add_up(void** buffers, void* argument) {
  (void)argument;
  struct starpu_task* const task = starpu_task_get_current();
  for (unsigned i = 1; i < STARPU_TASK_GET_NBUFFERS(task); ++i)
    *(long*)STARPU_VARIABLE_GET_PTR(buffers[0]) += *(long*)STARPU_VARIABLE_GET_PTR(buffers[i]);
  count_call(&runs);
}

struct starpu_codelet add = {.cpu_funcs = {add_up}, .nbuffers = STARPU_VARIABLE_NBUFFERS};

/* CASE in the environment picks the cases whose names start with it. */
TEST(Ranks, PassAllCases) {
  const char* const filter = getenv("CASE") != NULL ? getenv("CASE") : "";
  int level = 0;
  (MAY_CALL_MPI ? MPI_Init_thread : PMPI_Init_thread)(
      NULL, NULL, ON_PLAIT ? MPI_THREAD_SERIALIZED : MPI_THREAD_MULTIPLE, &level);
  CHECK(level == MPI_THREAD_MULTIPLE || !MAY_CALL_MPI);
  for (int i = 0; i < case_count; ++i) {
    if (strncmp(cases[i].name, filter, strlen(filter)) != 0) continue;
    start_ranks();
    CHECK(ranks >= 3);
    if (rank == 0) fprintf(stderr, "%s\n", cases[i].name);
    runs = 0;
    cases[i].body();
    CHECK_OK(starpu_mpi_wait_for_all(WORLD));
    while (handle_count > 0) starpu_data_unregister(handles[--handle_count]);
    CHECK_OK(starpu_mpi_shutdown());
    MPI_Barrier(WORLD);
  }
  MPI_Finalize();
}
