/* Seeded random programs, against a sequential model that each rank keeps. */
#include "ranks.h"

enum { cell_count = 8, large = 1500, steps = 250 };

struct cell {
  starpu_data_handle_t handle;
  unsigned length;
  uint64_t model[large];
  uint64_t memory[large];
};
static struct cell cells[cell_count];
static uint64_t state;

static unsigned below(unsigned limit) {
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (unsigned)(state >> 33) % limit;
}

static void apply(int mode, uint64_t salt, uint64_t* out, unsigned length, const uint64_t* in,
                  unsigned in_length) {
  const uint64_t input = (in[0] * 31 + in[in_length - 1]) * 0x9e3779b97f4a7c15 + salt;
  for (unsigned i = 0; i < length; ++i)
    out[i] = (mode == STARPU_W ? 0 : mode == STARPU_RW ? 3 * out[i] : out[i]) + input + i;
}

static uint64_t* words_of(void* buffer) { return (uint64_t*)STARPU_VECTOR_GET_PTR(buffer); }

static void kernel(void** buffers, void* argument) {
  int mode = 0, salt = 0;
  starpu_codelet_unpack_args(argument, &mode, &salt);
  apply(mode, salt, words_of(buffers[0]), STARPU_VECTOR_GET_NX(buffers[0]), words_of(buffers[1]),
        STARPU_VECTOR_GET_NX(buffers[1]));
}
static void clear(void** buffers, void* argument) {
  (void)argument;
  memset(words_of(buffers[0]), 0, STARPU_VECTOR_GET_NX(buffers[0]) * sizeof(uint64_t));
}
static void merge(void** buffers, void* argument) {
  (void)argument;
  for (unsigned i = 0; i < STARPU_VECTOR_GET_NX(buffers[0]); ++i)
    words_of(buffers[0])[i] += words_of(buffers[1])[i];
}
static struct starpu_codelet mixing = {.cpu_funcs = {kernel}, .nbuffers = STARPU_VARIABLE_NBUFFERS};
static struct starpu_codelet clearing = {.cpu_funcs = {clear}, .nbuffers = 1, .modes = {STARPU_W}};
static struct starpu_codelet merging = {
    .cpu_funcs = {merge}, .nbuffers = 2, .modes = {STARPU_RW, STARPU_R}};

static int can_reduce(int index) { return index < 3; }

static void insert(int index, int salt) {
  struct cell* const out = &cells[index];
  const int source = (index + 1 + (int)below(cell_count - 1)) % cell_count;
  const struct cell* const in = &cells[source];
  int mode = below(3) == 0 ? STARPU_W : STARPU_RW;
  if (can_reduce(index) && below(4) != 0) mode = below(2) == 0 ? STARPU_REDUX : STARPU_MPI_REDUX;
  const int owner = starpu_mpi_data_get_rank(out->handle);
  const int executor = below(2) == 0 ? owner : (int)below(ranks);
  const int priority = (int)below(8) / 7;
  apply(mode, salt, out->model, out->length, in->model, in->length);

  const int is_involved =
      rank == owner || rank == executor || rank == starpu_mpi_data_get_rank(in->handle) ||
      starpu_mpi_cached_receive(out->handle) || can_reduce(index) || can_reduce(source);
  if (!is_involved && salt % 2 == 0) return;
  CHECK_OK(starpu_mpi_task_insert(WORLD, &mixing, mode, out->handle, STARPU_R, in->handle,
                                  STARPU_VALUE, &mode, sizeof mode, STARPU_VALUE, &salt,
                                  sizeof salt, STARPU_EXECUTE_ON_NODE, executor, STARPU_PRIORITY,
                                  priority, 0));
}

static void run_program(int seed) {
  state = seed;
  for (int i = 0; i < cell_count; ++i) {
    struct cell* const cell = &cells[i];
    const int owner = (int)below(ranks);
    const int has_memory = owner == rank || (i % 2 == 0 && !can_reduce(i));
    cell->length = below(3) == 0 ? large : 1 + below(4);
    for (unsigned j = 0; j < cell->length; ++j) {
      cell->model[j] = i + j;
      cell->memory[j] = owner == rank ? i + j : 12345;
    }
    starpu_vector_data_register(&cell->handle, has_memory ? STARPU_MAIN_RAM : -1,
                                has_memory ? (uintptr_t)cell->memory : 0, cell->length,
                                sizeof(uint64_t));
    starpu_mpi_data_register(cell->handle, i, owner);
    if (can_reduce(i)) starpu_data_set_reduction_methods(cell->handle, &merging, &clearing);
  }

  for (int step = 0; step < steps; ++step) {
    const int index = (int)below(cell_count);
    const unsigned kind = below(40);
    if (kind == 0)
      starpu_mpi_data_migrate(WORLD, cells[index].handle, (int)below(ranks));
    else if (kind == 1)
      starpu_mpi_cache_flush(WORLD, cells[index].handle);
    else if (kind == 2)
      starpu_mpi_cache_flush_all_data(WORLD);
    else if (kind == 3)
      starpu_mpi_cache_set(below(3) != 0);
    else
      insert(index, step);
  }

  CHECK_OK(starpu_mpi_wait_for_all(WORLD));
  for (int i = 0; i < cell_count; ++i) {
    const struct cell* const cell = &cells[i];
    starpu_mpi_get_data_on_all_nodes_detached(WORLD, cell->handle);
    CHECK_OK(starpu_data_acquire(cell->handle, STARPU_R));
    const int differs = memcmp((void*)starpu_vector_get_local_ptr(cell->handle), cell->model,
                               cell->length * sizeof(uint64_t));
    if (differs) fprintf(stderr, "seed %d, cell %d, rank %d\n", seed, i, rank);
    CHECK(!differs);
    starpu_data_release(cell->handle);
    starpu_data_unregister(cell->handle);
  }
}

ON_RANKS(RandomPrograms, GiveWhatOneThreadWould) {
  const char* const given = getenv("PLAIT_TEST_SEEDS");
  const int seeds = given != NULL ? (int)strtol(given, NULL, 10) : 12;
  for (int seed = 1; seed <= seeds; ++seed) run_program(seed);
}
