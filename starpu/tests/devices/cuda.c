#include <starpu_cublas_v2.h>
#include <starpu_cusolver.h>

#include "check.h"

enum { length = 1 << 20 };
static double values[length];

static starpu_data_handle_t register_values(int first, int count) {
  for (int i = first; i < first + count; ++i) values[i] = i;
  starpu_data_handle_t handle;
  starpu_vector_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)(values + first), count,
                              sizeof(double));
  return handle;
}

static void double_cuda(void* buffers[], void* argument) {
  (void)argument;
  const double two = 2;
  cudaStream_t stream;
  CHECK_OK(cublasGetStream(starpu_cublas_get_local_handle(), &stream));
  CHECK(stream == starpu_cuda_get_local_stream());
  CHECK_OK(cublasDscal(starpu_cublas_get_local_handle(), (int)STARPU_VECTOR_GET_NX(buffers[0]),
                       &two, (double*)STARPU_VECTOR_GET_PTR(buffers[0]), 1));
}

static void double_cpu(void* buffers[], void* argument) {
  (void)argument;
  for (unsigned i = 0; i < STARPU_VECTOR_GET_NX(buffers[0]); ++i)
    ((double*)STARPU_VECTOR_GET_PTR(buffers[0]))[i] *= 2;
}

static struct starpu_codelet doubler = {.cpu_funcs = {double_cpu},
                                        .cuda_funcs = {double_cuda},
                                        .cuda_flags = {STARPU_CUDA_ASYNC},
                                        .nbuffers = 1,
                                        .modes = {STARPU_RW}};

/* Each of 16 pieces goes round the workers. */
static void check_doubling(void) {
  starpu_cublas_init();
  starpu_data_handle_t pieces[16];
  for (int i = 0; i < 16; ++i) pieces[i] = register_values(i * (length / 16), length / 16);
  for (int i = 0; i < 16 * 10; ++i) {
    CHECK_OK(starpu_task_insert(&doubler, STARPU_RW, pieces[i % 16], STARPU_EXECUTE_ON_WORKER,
                                i / 7 % starpu_worker_get_count(), 0));
  }
  for (int i = 0; i < 16; ++i) starpu_data_unregister(pieces[i]);
  for (int i = 0; i < length; ++i) CHECK_EQ(values[i], 1024.0 * i);
  starpu_cublas_shutdown();
  starpu_shutdown();
}

TEST(Cuda, AsynchronousCodeletsTakeTurnsWithTheCpu) {
  start_with(1, 0, 1);
  CHECK(starpu_cuda_get_device_properties(0)->multiProcessorCount > 0);
  check_doubling();
}

TEST(Cuda, DataBeyondTheMemoryLimitIsEvicted) {
  setenv("STARPU_LIMIT_CUDA_MEM", "2", 1);
  start_with(0, 0, 1);
  check_doubling();
}

static void note_stream(void* streams) {
  ((cudaStream_t*)streams)[starpu_worker_get_id()] = starpu_cuda_get_local_stream();
}

TEST(Cuda, SeveralWorkersShareADeviceButNoStream) {
  setenv("STARPU_NWORKER_PER_CUDA", "3", 1);
  start_with(4, 0, 1);
  CHECK_EQ(starpu_cuda_worker_get_count(), 3);
  CHECK_EQ(starpu_worker_get_memory_node(2), starpu_worker_get_memory_node(0));
  CHECK_EQ(starpu_memory_nodes_get_count(), 2);
  cudaStream_t streams[3] = {0};
  starpu_execute_on_each_worker(note_stream, streams, STARPU_CUDA);
  for (int i = 0; i < 3; ++i) CHECK(streams[i] != NULL && streams[i] != streams[(i + 1) % 3]);
  check_doubling();
}

static void read_last(void* buffers[], void* result) {
  double* last = (double*)STARPU_VECTOR_GET_PTR(buffers[0]) + length - 1;
  CHECK_OK(
      starpu_cuda_copy_async_sync(last, 1, result, 0, sizeof *last, NULL, cudaMemcpyDeviceToHost));
}

TEST(Cuda, ASynchronousCodeletFindsItsInputsInPlace) {
  start_with(0, 0, 1);
  struct starpu_codelet reader = {.cuda_funcs = {read_last}, .nbuffers = 1, .modes = {STARPU_R}};
  starpu_data_handle_t handle = register_values(0, length);
  double last = 0;
  CHECK_OK(starpu_task_insert(&doubler, STARPU_RW, handle, 0));
  CHECK_OK(
      starpu_task_insert(&reader, STARPU_R, handle, STARPU_CL_ARGS_NFREE, &last, sizeof last, 0));
  starpu_task_wait_for_all();
  CHECK_EQ(last, 2 * (length - 1));
  starpu_data_unregister(handle);
  starpu_shutdown();
}

TEST_ABORTS(Cuda, OnlyItsWorkersHaveALocalStream, "starpu_cuda_get_local_stream") {
  start();
  starpu_cuda_get_local_stream();
}

TEST(Cuda, TheProgramsThreadHasASolverHandleToo) {
  start_with(0, 0, 1);
  starpu_cusolver_init();
  CHECK(starpu_cusolverDn_get_local_handle() != NULL);
  starpu_cusolver_shutdown();
  starpu_shutdown();
}

TEST(Cuda, WithoutAWorkerThereIsNoSolverHandle) {
  start_with(1, 0, 0);
  CHECK(starpu_cusolverDn_get_local_handle() == NULL);
  starpu_shutdown();
}
