/* Helpers for OpenCL codelets. A `devid` counts the devices that have a worker, from 0. */
#include <starpu.h>

#ifndef PLAIT_STARPU_OPENCL_H
#define PLAIT_STARPU_OPENCL_H

#ifdef STARPU_USE_OPENCL
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
/* Programs for StarPU may use whatever OpenCL 1.0 had. */
#ifndef CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#endif
#endif
#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

void starpu_opencl_get_context(int devid, cl_context* context);
void starpu_opencl_get_device(int devid, cl_device_id* device);
void starpu_opencl_get_queue(int devid, cl_command_queue* queue);
/* For codelets. */
void starpu_opencl_get_current_context(cl_context* context);
void starpu_opencl_get_current_queue(cl_command_queue* queue);

/* One source, built for every device. */
struct starpu_opencl_program {
  cl_program programs[STARPU_MAXOPENCLDEVS];
};

/* A file is looked for from the working directory, then from STARPU_OPENCL_PROGRAM_DIR.
 * If a build fails, these print the compiler's log and return EXIT_FAILURE. */
int starpu_opencl_load_opencl_from_file(const char* file, struct starpu_opencl_program* program,
                                        const char* build_options);
int starpu_opencl_load_opencl_from_string(const char* source, struct starpu_opencl_program* program,
                                          const char* build_options);
int starpu_opencl_unload_opencl(struct starpu_opencl_program* program);

/* Building in one run and loading in another. The file's name or `name` is the key. */
int starpu_opencl_compile_opencl_from_file(const char* file, const char* build_options);
int starpu_opencl_compile_opencl_from_string(const char* source, const char* name,
                                             const char* build_options);
int starpu_opencl_load_binary_opencl(const char* name, struct starpu_opencl_program* program);

/* Finds and reads a source: into the caller's buffers, or into three that the caller frees. */
void starpu_opencl_load_program_source(const char* file, char* found_file, char* found_directory,
                                       char* source);
void starpu_opencl_load_program_source_malloc(const char* file, char** found_file,
                                              char** found_directory, char** source);

int starpu_opencl_load_kernel(cl_kernel* kernel, cl_command_queue* queue,
                              struct starpu_opencl_program* program, const char* name, int devid);
int starpu_opencl_release_kernel(cl_kernel kernel);
/* Takes pairs of a size and a pointer, then 0. Returns how many it has set. */
int starpu_opencl_set_kernel_args(cl_int* error, cl_kernel* kernel, ...);
/* Adds an event's cycle and energy counters to the profile. Standard OpenCL has none. */
int starpu_opencl_collect_stats(cl_event event);

cl_int starpu_opencl_allocate_memory(int devid, cl_mem* buffer, size_t size, cl_mem_flags flags);
/* With `event` these enqueue the copy, and without it they wait. `ret` or the last one's result
 * tells which, as -EAGAIN or 0. */
cl_int starpu_opencl_copy_ram_to_opencl(void* src, unsigned src_node, cl_mem dst, unsigned dst_node,
                                        size_t size, size_t offset, cl_event* event, int* ret);
cl_int starpu_opencl_copy_opencl_to_ram(cl_mem src, unsigned src_node, void* dst, unsigned dst_node,
                                        size_t size, size_t offset, cl_event* event, int* ret);
cl_int starpu_opencl_copy_opencl_to_opencl(cl_mem src, unsigned src_node, size_t src_offset,
                                           cl_mem dst, unsigned dst_node, size_t dst_offset,
                                           size_t size, cl_event* event, int* ret);
cl_int starpu_opencl_copy_async_sync(uintptr_t src, size_t src_offset, unsigned src_node,
                                     uintptr_t dst, size_t dst_offset, unsigned dst_node,
                                     size_t size, cl_event* event);

const char* starpu_opencl_error_string(cl_int status);
/* Both print the status, and the second aborts. `message` may be null. */
void starpu_opencl_display_error(const char* func, const char* file, int line, const char* message,
                                 cl_int status);
void starpu_opencl_report_error(const char* func, const char* file, int line, const char* message,
                                cl_int status);
#define STARPU_OPENCL_DISPLAY_ERROR(status) \
  starpu_opencl_display_error(PLAIT_STARPU_HERE, NULL, status)
#define STARPU_OPENCL_REPORT_ERROR_WITH_MSG(message, status) \
  starpu_opencl_report_error(PLAIT_STARPU_HERE, message, status)
#define STARPU_OPENCL_REPORT_ERROR(status) STARPU_OPENCL_REPORT_ERROR_WITH_MSG(NULL, status)

#ifdef __cplusplus
}
#endif

#endif
#endif
