/* Seeded random programs on a matrix with two plans, against a sequential model. */
#include "kernels.h"

enum { nx = 6, ny = 4, steps = 300, piece_count = 1 + 3 + 2 + 2 };

struct piece {
  starpu_data_handle_t handle;
  unsigned x, width, y, height;
};

static unsigned model[ny][nx];
static unsigned long long state;

static unsigned below(unsigned bound) {
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (unsigned)(state >> 33) % bound;
}

/* Returns the sum from before. */
static unsigned apply(const struct piece* piece, unsigned factor, unsigned term) {
  unsigned sum = 0;
  for (unsigned y = piece->y; y < piece->y + piece->height; ++y) {
    for (unsigned x = piece->x; x < piece->x + piece->width; ++x) {
      sum += model[y][x];
      model[y][x] = factor * model[y][x] + term;
    }
  }
  return sum;
}

static void triple(void* handle) {
  const struct starpu_matrix_interface* m = starpu_data_get_interface_on_node(handle, 0);
  for (unsigned i = 0; i < m->nx * m->ny; ++i)
    ((unsigned*)m->ptr)[i % m->nx + i / m->nx * m->ld] *= 3;
  starpu_data_release(handle);
}

static void take_step(const struct piece* piece, unsigned device, unsigned* got, unsigned* wanted) {
  const int where = device != 0 && below(2) ? DEVICE : STARPU_CPU;
  const unsigned term = below(100);
  const unsigned kind = below(12);
  if (kind == 0) starpu_data_invalidate_submit(piece->handle);
  if (kind <= 5) {
    const int modes[] = {STARPU_W,     STARPU_W,    STARPU_RW, STARPU_RW | STARPU_COMMUTE,
                         STARPU_REDUX, STARPU_REDUX};
    const unsigned factor = kind < 2 ? 0 : kind == 2 ? 5 : 1;
    affine(where, piece->handle, modes[kind], factor, term);
    apply(piece, factor, term);
  } else if (kind == 6) {
    CHECK_OK(starpu_data_acquire_cb(piece->handle, STARPU_RW, triple, piece->handle));
    apply(piece, 3, 0);
  } else if (kind == 7 && below(4) == 0) {
    CHECK_OK(starpu_data_acquire(piece->handle, STARPU_RW));
    triple(piece->handle);
    apply(piece, 3, 0);
  } else if (kind == 8) {
    CHECK_OK(starpu_data_prefetch_on_node(piece->handle, below(2) * device, 1));
    starpu_data_evict_from_node(piece->handle, device);
    if (below(4) == 0) starpu_data_wont_use(piece->handle);
  } else {
    sum_up(where, piece->handle, got);
    *wanted = apply(piece, 1, 0);
  }
}

static void run_program(unsigned seed, unsigned device) {
  state = seed;
  unsigned values[ny][nx], got[steps] = {0}, wanted[steps] = {0};
  starpu_data_handle_t whole, across[3], down[2], nested[2];
  const int has_home = (int)below(2);
  starpu_matrix_data_register(&whole, has_home - 1, (uintptr_t)values, nx, nx, ny,
                              sizeof(unsigned));
  starpu_data_set_reduction_methods(whole, &add_codelet, &zero_codelet);
  if (below(4) == 0) starpu_data_set_wt_mask(whole, 1U << device);
  struct starpu_data_filter columns = {.filter_func = starpu_matrix_filter_block, .nchildren = 3};
  struct starpu_data_filter rows = {.filter_func = starpu_matrix_filter_vertical_block,
                                    .nchildren = 2};
  starpu_data_partition_plan(whole, &columns, across);
  starpu_data_partition_plan(whole, &rows, down);
  starpu_data_partition_plan(across[1], &rows, nested);
  const struct piece pieces[piece_count] = {{whole, 0, 6, 0, 4},     {across[0], 0, 2, 0, 4},
                                            {across[1], 2, 2, 0, 4}, {across[2], 4, 2, 0, 4},
                                            {down[0], 0, 6, 0, 2},   {down[1], 0, 6, 2, 2},
                                            {nested[0], 2, 2, 0, 2}, {nested[1], 2, 2, 2, 2}};
  affine(STARPU_CPU, whole, STARPU_W, 0, 1);
  apply(pieces, 0, 1);

  const struct piece* piece = pieces;
  for (int i = 0; i < steps; ++i) {
    if (below(3) == 0) piece = &pieces[below(piece_count)];
    take_step(piece, device, &got[i], &wanted[i]);
  }
  starpu_data_partition_clean(across[1], 2, nested);
  starpu_data_partition_clean(whole, 3, across);
  starpu_data_partition_clean(whole, 2, down);
  starpu_data_unregister(whole);
  starpu_task_wait_for_all();
  if (!memcmp(got, wanted, sizeof got) && (!has_home || !memcmp(values, model, sizeof model)))
    return;
  fprintf(stderr, "the program of seed %u went wrong\n", seed);
  exit(1);
}

static void run_programs(unsigned device) {
  const int seeds = starpu_getenv_number_default("PLAIT_TEST_SEEDS", device == 0 ? 40 : 8);
  for (int seed = 1; seed <= seeds; ++seed) run_program(seed, device);
  starpu_shutdown();
}

TEST(RandomPrograms, GiveTheSequentialResultOnTheCpu) {
  start();
  run_programs(0);
}

TEST(RandomPrograms, GiveTheSequentialResultWithADevice) { run_programs(start_device()); }
