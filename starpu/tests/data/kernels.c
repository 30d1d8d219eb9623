#include "kernels.h"

#include <sched.h>

enum { device_node = 1 };

struct extent {
  uintptr_t ptr, dev_handle;
  size_t offset;
  unsigned nx, ny, nz, ldy, ldz;
};

struct job {
  unsigned factor, term;
  unsigned* sum; /* If it is set, nothing is written. */
};

static struct extent extent_of(void* buffer) {
  const struct starpu_variable_interface* any = buffer;
  struct extent extent = {any->ptr, any->dev_handle, any->offset, 1, 1, 1, 0, 0};
  if (any->id == STARPU_VECTOR_INTERFACE_ID) extent.nx = STARPU_VECTOR_GET_NX(buffer);
  if (any->id == STARPU_MATRIX_INTERFACE_ID) {
    extent.nx = STARPU_MATRIX_GET_NX(buffer);
    extent.ny = STARPU_MATRIX_GET_NY(buffer);
    extent.ldy = STARPU_MATRIX_GET_LD(buffer);
  }
  if (any->id == STARPU_BLOCK_INTERFACE_ID) {
    const struct starpu_block_interface* b = buffer;
    extent = (struct extent){b->ptr, b->dev_handle, b->offset, b->nx, b->ny, b->nz, b->ldy, b->ldz};
  }
  if (any->id == STARPU_CSR_INTERFACE_ID) {
    const struct starpu_csr_interface* m = buffer;
    extent = (struct extent){m->nzval, m->nzval, 0, m->nnz, 1, 1, 0, 0};
  }
  return extent;
}

static void run(void** buffers, void* argument) {
  const struct job* job = argument;
  const struct extent e = extent_of(buffers[0]);
  const int on_cpu = starpu_worker_get_type(starpu_worker_get_id()) == STARPU_CPU_WORKER;
  const size_t bytes = e.nx * sizeof(unsigned);
  unsigned* copy = calloc(1, bytes);
  unsigned sum = 0;
  for (size_t i = 0; i < (size_t)e.ny * e.nz; ++i) {
    const size_t at = (i % e.ny * e.ldy + i / e.ny * e.ldz) * sizeof(unsigned);
    unsigned* row = on_cpu ? (unsigned*)(e.ptr + at) : copy;
    if (!on_cpu && job->factor != 0) device_read(e.dev_handle, e.offset + at, row, bytes);
    for (unsigned x = 0; x < e.nx; ++x) {
      if (job->sum)
        sum += row[x];
      else
        row[x] = (job->factor == 0 ? 0 : job->factor * row[x]) + job->term;
    }
    if (!on_cpu && !job->sum) device_write(e.dev_handle, e.offset + at, row, bytes);
  }
  if (job->sum) *job->sum = sum;
  free(copy);
}

static struct starpu_task* task_for(int where, starpu_data_handle_t handle, int mode,
                                    struct job job) {
  static struct starpu_codelet on_cpu = {.cpu_funcs = {run}, .nbuffers = STARPU_VARIABLE_NBUFFERS};
  static struct starpu_codelet on_device = {ON_DEVICE(run), .nbuffers = STARPU_VARIABLE_NBUFFERS};
  struct starpu_task* task = starpu_task_create();
  task->cl = where == STARPU_CPU ? &on_cpu : &on_device;
  task->nbuffers = 1;
  task->handles[0] = handle;
  task->modes[0] = mode;
  task->cl_arg = memcpy(malloc(sizeof job), &job, sizeof job);
  task->cl_arg_size = sizeof job;
  task->cl_arg_free = 1;
  return task;
}

struct starpu_task* affine_task(int where, starpu_data_handle_t handle, int mode, unsigned factor,
                                unsigned term) {
  return task_for(where, handle, mode, (struct job){factor, term, NULL});
}

void affine(int where, starpu_data_handle_t handle, int mode, unsigned factor, unsigned term) {
  CHECK_OK(starpu_task_submit(affine_task(where, handle, mode, factor, term)));
}

void sum_up(int where, starpu_data_handle_t handle, unsigned* sum) {
  CHECK_OK(starpu_task_submit(task_for(where, handle, STARPU_R, (struct job){1, 0, sum})));
}

unsigned sum_of(starpu_data_handle_t handle) {
  unsigned sum = 0;
  struct starpu_task* task = task_for(STARPU_CPU, handle, STARPU_R, (struct job){1, 0, &sum});
  task->synchronous = 1;
  CHECK_OK(starpu_task_submit(task));
  return sum;
}

static void add(void** buffers, void* argument) {
  (void)argument;
  const struct extent to = extent_of(buffers[0]);
  const struct extent from = extent_of(buffers[1]);
  for (unsigned y = 0; y < to.ny; ++y)
    for (unsigned x = 0; x < to.nx; ++x)
      ((unsigned*)to.ptr)[x + y * to.ldy] += ((unsigned*)from.ptr)[x + y * from.ldy];
}

static void zero(void** buffers, void* argument) {
  (void)argument;
  run(buffers, &(struct job){0, 0, NULL});
}

struct starpu_codelet add_codelet = {
    .cpu_funcs = {add}, .nbuffers = 2, .modes = {STARPU_RW, STARPU_R}};
struct starpu_codelet zero_codelet = {.cpu_funcs = {zero}, .nbuffers = 1, .modes = {STARPU_W}};

starpu_data_handle_t variable_at(unsigned* value) {
  starpu_data_handle_t handle;
  starpu_variable_data_register(&handle, value ? STARPU_MAIN_RAM : -1, (uintptr_t)value,
                                sizeof *value);
  return handle;
}

starpu_data_handle_t vector_at(unsigned* values, unsigned count) {
  starpu_data_handle_t handle;
  starpu_vector_data_register(&handle, values ? STARPU_MAIN_RAM : -1, (uintptr_t)values, count,
                              sizeof *values);
  return handle;
}

void count_up(unsigned* values, unsigned count) {
  for (unsigned i = 0; i < count; ++i) values[i] = i;
}

unsigned start_device_beside(int cpu_workers) {
  const int cuda = getenv("PLAIT_TEST_ON_CUDA") != NULL;
  start_with(cpu_workers, !cuda, cuda);
  return device_node;
}

unsigned start_device(void) { return start_device_beside(1); }

void device_read(uintptr_t buffer, size_t offset, void* host, size_t bytes) {
  CHECK_OK(starpu_interface_copy(buffer, offset, device_node, (uintptr_t)host, 0, STARPU_MAIN_RAM,
                                 bytes, NULL));
}

void device_write(uintptr_t buffer, size_t offset, const void* host, size_t bytes) {
  CHECK_OK(starpu_interface_copy((uintptr_t)host, 0, STARPU_MAIN_RAM, buffer, offset, device_node,
                                 bytes, NULL));
}

void set_flag(void* flag) { __atomic_store_n((int*)flag, 1, __ATOMIC_SEQ_CST); }
int flag_is_set(const int* flag) { return __atomic_load_n(flag, __ATOMIC_SEQ_CST); }
void await_flag(const int* flag) {
  while (!flag_is_set(flag)) sched_yield();
}
