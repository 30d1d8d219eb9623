#include "data/nodes.hpp"

#include <plait/error.hpp>

#ifdef STARPU_USE_OPENCL

#include <algorithm>
#include <array>

#include <plait/opencl.hpp>

namespace plait::starpu {
namespace {

using opencl::check;
using Triple = std::array<std::size_t, 3>;

cl_mem buffer(Runs runs) { return reinterpret_cast<cl_mem>(runs.base); }
void* host_address(Runs runs) { return reinterpret_cast<void*>(runs.base + runs.offset); }
/// OpenCL wants a pitch that fits the runs even if there is only one.
std::size_t pitch(Runs runs, std::size_t count) { return count == 1 ? 0 : runs.pitch; }

/// PoCL 3 crashes in a copy between sub-buffers.
Runs in_whole_buffer(Runs runs) {
  cl_mem whole = nullptr;
  std::size_t start = 0;
  check(clGetMemObjectInfo(buffer(runs), CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem),
                           static_cast<void*>(&whole), nullptr));
  if (whole == nullptr) return runs;
  check(clGetMemObjectInfo(buffer(runs), CL_MEM_OFFSET, sizeof start, &start, nullptr));
  return {reinterpret_cast<std::uintptr_t>(whole), start + runs.offset, runs.pitch};
}

cl_command_queue launch_queue() {
  cl_command_queue queue = nullptr;
  starpu_opencl_get_current_queue(&queue);
  return queue;
}

class OpenClMedium final : public Medium {
 public:
  explicit OpenClMedium(const opencl::Context& context) : context_(context) {
    cl_int status = CL_SUCCESS;
    queue_ = clCreateCommandQueue(context.context(), context.device_id(), 0, &status);
    check(status, "creating a queue");
  }
  OpenClMedium(const OpenClMedium&) = delete;
  OpenClMedium& operator=(const OpenClMedium&) = delete;
  ~OpenClMedium() override { clReleaseCommandQueue(queue_); }

  std::uintptr_t allocate(std::size_t bytes) override {
    return reinterpret_cast<std::uintptr_t>(clCreateBuffer(
        context_.context(), CL_MEM_READ_WRITE, std::max<std::size_t>(bytes, 1), nullptr, nullptr));
  }
  void release(std::uintptr_t base, std::size_t /*bytes*/) override {
    check(clReleaseMemObject(buffer({base})), "freeing");
  }
  void read(Runs from, Runs host, std::size_t bytes, std::size_t count) override {
    check(
        clEnqueueReadBufferRect(queue_, buffer(from), CL_TRUE, Triple{from.offset}.data(),
                                Triple{}.data(), Triple{bytes, count, 1}.data(), pitch(from, count),
                                0, pitch(host, count), 0, host_address(host), 0, nullptr, nullptr),
        "downloading");
  }
  void write(Runs host, Runs to, std::size_t bytes, std::size_t count) override {
    check(
        clEnqueueWriteBufferRect(queue_, buffer(to), CL_FALSE, Triple{to.offset}.data(),
                                 Triple{}.data(), Triple{bytes, count, 1}.data(), pitch(to, count),
                                 0, pitch(host, count), 0, host_address(host), 0, nullptr, nullptr),
        "uploading");
    check(clFinish(queue_), "uploading");
  }
  void enqueue_copy(Runs from, Runs to, std::size_t bytes, std::size_t count) override {
    from = in_whole_buffer(from);
    to = in_whole_buffer(to);
    check(clEnqueueCopyBufferRect(launch_queue(), buffer(from), buffer(to),
                                  Triple{from.offset}.data(), Triple{to.offset}.data(),
                                  Triple{bytes, count, 1}.data(), pitch(from, count), 0,
                                  pitch(to, count), 0, 0, nullptr, nullptr),
          "copying");
  }
  void finish_launch() override { check(clFinish(launch_queue()), "waiting for a kernel"); }
  [[nodiscard]] std::uintptr_t handle_at(void* at) const override {
    return reinterpret_cast<std::uintptr_t>(context_.buffer(at));
  }

 private:
  opencl::Context context_;
  cl_command_queue queue_;
};

}  // namespace

std::unique_ptr<Medium> opencl_medium(void* context) {
  return std::make_unique<OpenClMedium>(*static_cast<const opencl::Context*>(context));
}

}  // namespace plait::starpu

#else

std::unique_ptr<plait::starpu::Medium> plait::starpu::opencl_medium(void* /*context*/) {
  throw Error("this build has no OpenCL");
}

#endif
