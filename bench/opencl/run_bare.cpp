// Enqueues in one in-order queue, with no runtime.
#include <vector>

#include "mix_kernel.hpp"

namespace bench {

void run_bare(const Trial& trial) {
  using plait::opencl::check;
  cl_device_id device = device_id(trial.device);
  const auto context =
      create(clReleaseContext, clCreateContext, nullptr, 1, &device, nullptr, nullptr);
  const auto queue = create(clReleaseCommandQueue, clCreateCommandQueue, context.get(), device, 0);
  const MixKernel kernel(context.get(), device);
  std::vector<Owned<cl_mem>> buffers;
  buffers.reserve(trial.cells.size());
  for (auto& cell : trial.cells)
    buffers.push_back(create(clReleaseMemObject, clCreateBuffer, context.get(),
                             CL_MEM_COPY_HOST_PTR, sizeof(cell), &cell));

  trial.measure([&] {
    trial.for_each_task([&](std::size_t cell, std::uint64_t id) {
      kernel.enqueue(queue.get(), buffers[cell].get(), id);
    });
    check(clFinish(queue.get()));
  });
  for (std::size_t i = 0; i < buffers.size(); ++i)
    check(clEnqueueReadBuffer(queue.get(), buffers[i].get(), CL_TRUE, 0, sizeof(std::uint64_t),
                              &trial.cells[i], 0, nullptr, nullptr));
}

}  // namespace bench
