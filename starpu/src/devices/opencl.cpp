// OpenCL's queues, kernels, copies and errors.
#include <cstdarg>

#include <plait/opencl.hpp>

#include "devices/workers.hpp"

namespace plait::starpu {
namespace {

const opencl::Context& opencl_context(const Stream& stream) {
  return *static_cast<opencl::Context*>(stream.context);
}

const opencl::Context& opencl_device(const char* call, int devid) {
  return opencl_context(stream_of_device(call, STARPU_OPENCL_WORKER, devid));
}

cl_command_queue queue_of_node(const char* call, unsigned node) {
  for (const Stream& stream : streams())
    if (stream.type == STARPU_OPENCL_WORKER && worker(call, stream.worker).memory_node == node)
      return opencl_context(stream).queue();
  misuse(call, "node " + std::to_string(node) + " is not that of an OpenCL device");
}

/// For a copy that has been enqueued with this status.
cl_int end_copy(cl_int status, cl_command_queue queue, const cl_event* event, int* ret) {
  if (status == CL_SUCCESS) status = event != nullptr ? clFlush(queue) : clFinish(queue);
  if (status == CL_SUCCESS && ret != nullptr) *ret = event != nullptr ? -EAGAIN : 0;
  return status;
}

}  // namespace

void drain_opencl(void* context) {
  opencl::check(clFinish(static_cast<opencl::Context*>(context)->queue()), "waiting for the queue");
}

}  // namespace plait::starpu

using namespace plait::starpu;

void starpu_opencl_get_context(int devid, cl_context* context) {
  *context = opencl_device(__func__, devid).context();
}

void starpu_opencl_get_device(int devid, cl_device_id* id) {
  *id = opencl_device(__func__, devid).device_id();
}

void starpu_opencl_get_queue(int devid, cl_command_queue* queue) {
  *queue = opencl_device(__func__, devid).queue();
}

void starpu_opencl_get_current_context(cl_context* context) {
  *context = opencl_context(local_stream(__func__, STARPU_OPENCL_WORKER)).context();
}

void starpu_opencl_get_current_queue(cl_command_queue* queue) {
  *queue = opencl_context(local_stream(__func__, STARPU_OPENCL_WORKER)).queue();
}

int starpu_opencl_load_kernel(cl_kernel* kernel, cl_command_queue* queue,
                              starpu_opencl_program* program, const char* name, int devid) {
  *queue = opencl_device(__func__, devid).queue();
  if (program->programs[devid] == nullptr) {
    warn(__func__, "the program has not been loaded for device " + std::to_string(devid));
    return CL_INVALID_PROGRAM;
  }
  cl_int status = CL_SUCCESS;
  *kernel = clCreateKernel(program->programs[devid], name, &status);
  if (status != CL_SUCCESS)
    misuse(__func__, std::string("kernel '") + name + "': " + starpu_opencl_error_string(status));
  return CL_SUCCESS;
}

int starpu_opencl_release_kernel(cl_kernel kernel) {
  const cl_int status = clReleaseKernel(kernel);
  if (status != CL_SUCCESS) misuse(__func__, starpu_opencl_error_string(status));
  return CL_SUCCESS;
}

int starpu_opencl_set_kernel_args(cl_int* error, cl_kernel* kernel, ...) {
  std::va_list arguments;
  va_start(arguments, kernel);
  int count = 0;
  // As an int, because that is what the closing 0 is.
  while (const int size = va_arg(arguments, int)) {
    const cl_int status = clSetKernelArg(*kernel, count, size, va_arg(arguments, void*));
    if (status != CL_SUCCESS) {
      *error = status;
      break;
    }
    ++count;
  }
  va_end(arguments);
  return count;
}

int starpu_opencl_collect_stats(cl_event /*event*/) { return 0; }

cl_int starpu_opencl_allocate_memory(int devid, cl_mem* buffer, size_t size, cl_mem_flags flags) {
  cl_int status = CL_SUCCESS;
  *buffer = clCreateBuffer(opencl_device(__func__, devid).context(), flags, size, nullptr, &status);
  return status;
}

cl_int starpu_opencl_copy_ram_to_opencl(void* src, unsigned /*src_node*/, cl_mem dst,
                                        unsigned dst_node, size_t size, size_t offset,
                                        cl_event* event, int* ret) {
  cl_command_queue queue = queue_of_node(__func__, dst_node);
  return end_copy(clEnqueueWriteBuffer(queue, dst, CL_FALSE, offset, size, src, 0, nullptr, event),
                  queue, event, ret);
}

cl_int starpu_opencl_copy_opencl_to_ram(cl_mem src, unsigned src_node, void* dst,
                                        unsigned /*dst_node*/, size_t size, size_t offset,
                                        cl_event* event, int* ret) {
  cl_command_queue queue = queue_of_node(__func__, src_node);
  return end_copy(clEnqueueReadBuffer(queue, src, CL_FALSE, offset, size, dst, 0, nullptr, event),
                  queue, event, ret);
}

cl_int starpu_opencl_copy_opencl_to_opencl(cl_mem src, unsigned /*src_node*/, size_t src_offset,
                                           cl_mem dst, unsigned dst_node, size_t dst_offset,
                                           size_t size, cl_event* event, int* ret) {
  cl_command_queue queue = queue_of_node(__func__, dst_node);
  return end_copy(
      clEnqueueCopyBuffer(queue, src, dst, src_offset, dst_offset, size, 0, nullptr, event), queue,
      event, ret);
}

cl_int starpu_opencl_copy_async_sync(uintptr_t src, size_t src_offset, unsigned src_node,
                                     uintptr_t dst, size_t dst_offset, unsigned dst_node,
                                     size_t size, cl_event* event) {
  const auto buffer = [](uintptr_t value) { return reinterpret_cast<cl_mem>(value); };
  const auto memory = [](uintptr_t value) { return reinterpret_cast<void*>(value); };
  int ret = 0;
  cl_int status = CL_SUCCESS;
  if (src_node == STARPU_MAIN_RAM)
    status = starpu_opencl_copy_ram_to_opencl(memory(src + src_offset), src_node, buffer(dst),
                                              dst_node, size, dst_offset, event, &ret);
  else if (dst_node == STARPU_MAIN_RAM)
    status = starpu_opencl_copy_opencl_to_ram(buffer(src), src_node, memory(dst + dst_offset),
                                              dst_node, size, src_offset, event, &ret);
  else
    status = starpu_opencl_copy_opencl_to_opencl(buffer(src), src_node, src_offset, buffer(dst),
                                                 dst_node, dst_offset, size, event, &ret);
  if (status != CL_SUCCESS) misuse(__func__, starpu_opencl_error_string(status));
  return ret;
}

const char* starpu_opencl_error_string(cl_int status) {
  const char* name = plait::opencl::status_name(status);
  return name != nullptr ? name : "an unknown OpenCL status";
}

void starpu_opencl_display_error(const char* func, const char* file, int line, const char* message,
                                 cl_int status) {
  fprintf(stderr, "[starpu] %s (%s:%d): %s: %s (%d)\n", func, file, line,
          message != nullptr ? message : "OpenCL", starpu_opencl_error_string(status), status);
}

void starpu_opencl_report_error(const char* func, const char* file, int line, const char* message,
                                cl_int status) {
  starpu_opencl_display_error(func, file, line, message, status);
  abort();
}
