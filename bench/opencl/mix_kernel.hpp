// The kernel through OpenCL's own calls, for the sides that are not Plait.
#pragma once

#include <CL/cl.h>

#include <memory>
#include <type_traits>

#include "sides.hpp"

namespace bench {

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

/// Calls one of OpenCL's functions that create an object, and owns the result.
template <class Handle, class Create, class... Args>
Owned<Handle> create(cl_int (*release)(Handle), Create function, Args... args) {
  cl_int status = CL_SUCCESS;
  Owned<Handle> made(function(args..., &status), release);
  plait::opencl::check(status);
  return made;
}

class MixKernel {
 public:
  MixKernel(cl_context context, cl_device_id device) {
    const char* source = mix_source;
    const auto program =
        create(clReleaseProgram, clCreateProgramWithSource, context, 1, &source, nullptr);
    plait::opencl::check(clBuildProgram(program.get(), 1, &device, "", nullptr, nullptr));
    kernel_ = create(clReleaseKernel, clCreateKernel, program.get(), mix_name);
  }

  void enqueue(cl_command_queue queue, cl_mem cell, std::uint64_t id) const {
    constexpr std::size_t one = 1;
    plait::opencl::check(clSetKernelArg(kernel_.get(), 0, sizeof(cl_mem), &cell));
    plait::opencl::check(clSetKernelArg(kernel_.get(), 1, sizeof(id), &id));
    plait::opencl::check(
        clEnqueueNDRangeKernel(queue, kernel_.get(), 1, nullptr, &one, &one, 0, nullptr, nullptr));
  }

 private:
  Owned<cl_kernel> kernel_{nullptr, clReleaseKernel};
};

}  // namespace bench
