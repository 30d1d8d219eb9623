#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include "check.h"

enum { length = 256 };

static const char source[] =
    "kernel void affine(global int* v, int add) { v[get_global_id(0)] = 3 * v[get_global_id(0)] + "
    "add; }";
static struct starpu_opencl_program program;

static void affine_opencl(void* buffers[], void* arguments) {
  int add = 0;
  starpu_codelet_unpack_args(arguments, &add);
  cl_mem vector = (cl_mem)STARPU_VECTOR_GET_DEV_HANDLE(buffers[0]);
  const size_t count = STARPU_VECTOR_GET_NX(buffers[0]);
  cl_kernel kernel;
  cl_command_queue queue;
  const int devid = starpu_worker_get_devid(starpu_worker_get_id());
  CHECK_OK(starpu_opencl_load_kernel(&kernel, &queue, &program, "affine", devid));
  cl_int error = CL_SUCCESS;
  CHECK_EQ(
      starpu_opencl_set_kernel_args(&error, &kernel, sizeof(cl_mem), &vector, sizeof add, &add, 0),
      2);
  CHECK_OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL));
  starpu_opencl_release_kernel(kernel);
}

static void affine_cpu(void* buffers[], void* arguments) {
  int add = 0;
  starpu_codelet_unpack_args(arguments, &add);
  int* vector = (int*)STARPU_VECTOR_GET_PTR(buffers[0]);
  for (int i = 0; i < length; ++i) vector[i] = 3 * vector[i] + add;
}

static struct starpu_codelet affine = {.cpu_funcs = {affine_cpu},
                                       .opencl_funcs = {affine_opencl},
                                       .opencl_flags = {STARPU_OPENCL_ASYNC},
                                       .nbuffers = 1,
                                       .modes = {STARPU_RW}};

/* Runs a chain that goes round all workers, two tasks on each. */
static void check_chain(void) {
  int vector[length];
  for (int i = 0; i < length; ++i) vector[i] = i;
  starpu_data_handle_t handle;
  starpu_vector_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)vector, length, sizeof(int));
  int offset = 0;
  for (int add = 0; add < 12; ++add) {
    CHECK_OK(starpu_task_insert(&affine, STARPU_RW, handle, STARPU_VALUE, &add, sizeof add,
                                STARPU_EXECUTE_ON_WORKER, add / 2 % starpu_worker_get_count(), 0));
    offset = 3 * offset + add;
  }
  starpu_data_unregister(handle);
  for (int i = 0; i < length; ++i) CHECK_EQ(vector[i], 531441 * i + offset);
  CHECK_OK(starpu_opencl_unload_opencl(&program));
}

TEST(OpenCL, AsynchronousCodeletsTakeTurnsWithTheCpu) {
  start_with(1, 1, 0);
  CHECK_EQ(starpu_worker_get_type(0), STARPU_OPENCL_WORKER);
  CHECK_OK(starpu_opencl_load_opencl_from_string(source, &program, NULL));
  check_chain();
  starpu_shutdown();
}

TEST(OpenCL, DataTravelsBetweenTwoDevices) {
  start_with(0, 2, 0);
  CHECK_OK(starpu_opencl_load_opencl_from_string(source, &program, NULL));
  check_chain();
  starpu_shutdown();
}

TEST(OpenCL, ASourceIsFoundThroughTheProgramDirectory) {
  char path[] = "/tmp/plait-kernel-XXXXXX";
  FILE* file = fdopen(mkstemp(path), "w");
  CHECK(fputs(source, file) >= 0 && fclose(file) == 0);
  setenv("STARPU_OPENCL_PROGRAM_DIR", "/tmp", 1);
  start_with(0, 1, 0);
  const int status = starpu_opencl_load_opencl_from_file(path + strlen("/tmp/"), &program, NULL);
  unlink(path);
  CHECK_OK(status);
  check_chain();
  starpu_shutdown();
}

TEST(OpenCL, ABinaryIsKeptForLoadingLater) {
  use_empty_store();
  start_with(0, 1, 0);
  CHECK_OK(starpu_opencl_compile_opencl_from_string(source, "affine", NULL));
  CHECK_OK(starpu_opencl_load_binary_opencl("affine", &program));
  check_chain();
  starpu_shutdown();
}

TEST(OpenCL, ASourceThatDoesNotBuildIsAFailure) {
  start_with(0, 1, 0);
  CHECK_EQ(starpu_opencl_load_opencl_from_string("kernel void f( {", &program, NULL), EXIT_FAILURE);
  starpu_shutdown();
}

TEST(OpenCL, WithoutADeviceNoSourceIsRead) {
  start();
  CHECK_OK(starpu_opencl_load_opencl_from_file("no such file", &program, NULL));
  CHECK_OK(starpu_opencl_unload_opencl(&program));
  starpu_shutdown();
}

TEST(OpenCL, DevicesThatAreCpusAreLeftOutUnlessAskedFor) {
  unsetenv("STARPU_OPENCL_ON_CPUS");
  CHECK_OK(starpu_init(NULL));
  for (int devid = 0; devid < (int)starpu_opencl_worker_get_count(); ++devid) {
    cl_device_id device;
    cl_device_type type;
    starpu_opencl_get_device(devid, &device);
    CHECK_OK(clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    CHECK((type & CL_DEVICE_TYPE_CPU) == 0);
  }
  starpu_shutdown();
}

/* Reads its input through a queue of its own, which nothing orders behind the worker's. */
static void read_last(void* buffers[], void* result) {
  cl_context context;
  cl_device_id device;
  starpu_opencl_get_current_context(&context);
  starpu_opencl_get_device(0, &device);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  CHECK_OK(clEnqueueReadBuffer(queue, (cl_mem)STARPU_VECTOR_GET_DEV_HANDLE(buffers[0]), CL_TRUE,
                               STARPU_VECTOR_GET_NX(buffers[0]) - 1, 1, result, 0, NULL, NULL));
  clReleaseCommandQueue(queue);
}

TEST(OpenCL, ASynchronousCodeletFindsItsInputsInPlace) {
  start_with(0, 1, 0);
  struct starpu_codelet reader = {.opencl_funcs = {read_last}, .nbuffers = 1, .modes = {STARPU_R}};
  static char bytes[8 << 20];
  bytes[sizeof bytes - 1] = 42;
  char last = 0;
  starpu_data_handle_t handle;
  starpu_vector_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)bytes, sizeof bytes, 1);
  CHECK_OK(
      starpu_task_insert(&reader, STARPU_R, handle, STARPU_CL_ARGS_NFREE, &last, sizeof last, 0));
  starpu_task_wait_for_all();
  starpu_data_unregister(handle);
  CHECK_EQ(last, 42);
  starpu_shutdown();
}

#if ON_PLAIT
TEST(OpenCL, ABinaryThatIsCutShortIsRefused) {
  use_empty_store();
  start_with(0, 1, 0);
  CHECK_OK(starpu_opencl_compile_opencl_from_string(source, "affine", NULL));
  char pattern[512];
  snprintf(pattern, sizeof pattern, "%s/.starpu/*/plait/*/opencl/affine.*", getenv("STARPU_HOME"));
  glob_t found;
  CHECK_OK(glob(pattern, 0, NULL, &found));
  struct stat status;
  CHECK_OK(stat(found.gl_pathv[0], &status));
  for (off_t size = status.st_size - 1; size > 0; size /= 8) {
    CHECK_OK(truncate(found.gl_pathv[0], size));
    CHECK_EQ(starpu_opencl_load_binary_opencl("affine", &program), EXIT_FAILURE);
  }
  globfree(&found);
  starpu_shutdown();
}

TEST(OpenCL, TheCopyHelpersMoveBytesAtOffsets) {
  start_with(0, 1, 0);
  const unsigned node = starpu_worker_get_memory_node(0);
  cl_mem buffer;
  CHECK_OK(starpu_opencl_allocate_memory(0, &buffer, 16, CL_MEM_READ_WRITE));
  char text[] = "abcdefgh";
  int ret = 1;
  CHECK_OK(starpu_opencl_copy_ram_to_opencl(text, 0, buffer, node, 8, 4, NULL, &ret));
  CHECK_EQ(ret, 0);
  CHECK_OK(
      starpu_opencl_copy_async_sync((uintptr_t)buffer, 9, node, (uintptr_t)text, 1, 0, 3, NULL));
  CHECK(strcmp(text, "afghefgh") == 0);
  clReleaseMemObject(buffer);
  starpu_shutdown();
}

TEST_ABORTS(OpenCL, OnlyItsWorkersHaveACurrentQueue, "starpu_opencl_get_current_queue") {
  start();
  cl_command_queue queue;
  starpu_opencl_get_current_queue(&queue);
}
#endif
