// Sends the back end's OpenCL calls through a loader that is opened when first needed, so that a
// program starts on a machine without OpenCL. A call that is missing here fails to link.
#pragma once

#include <CL/opencl.h>

#include "base/shared_library.hpp"

namespace plait::opencl {

/// Throws if the machine has no loader.
inline const detail::SharedLibrary& loader() {
  // Never destroyed, since objects are released at exit too.
  static const auto& instance = *new detail::SharedLibrary("libOpenCL.so.1");
  return instance;
}

template <std::size_t Size>
struct FunctionName {
  // NOLINTNEXTLINE(*-explicit-*,*-avoid-c-arrays): a string literal converts to this.
  consteval FunctionName(const char (&literal)[Size]) {
    for (std::size_t i = 0; i < Size; ++i) text[i] = literal[i];
  }

  char text[Size]{};  // NOLINT(*-avoid-c-arrays)
};

template <FunctionName Name, class Signature>
struct Imported;

template <FunctionName Name, class Result, class... Args>
struct Imported<Name, Result(Args...)> {
  static Result call(Args... args) {
    static auto* const function = loader().get<Result(Args...)>(Name.text);
    return function(args...);
  }
};

}  // namespace plait::opencl

// NOLINTBEGIN(readability-identifier-naming)
#define PLAIT_CL(name) plait::opencl::Imported<#name, decltype(name)>::call
#define clBuildProgram PLAIT_CL(clBuildProgram)
#define clCreateBuffer PLAIT_CL(clCreateBuffer)
#define clCreateCommandQueue PLAIT_CL(clCreateCommandQueue)
#define clCreateContext PLAIT_CL(clCreateContext)
#define clCreateKernel PLAIT_CL(clCreateKernel)
#define clCreateProgramWithSource PLAIT_CL(clCreateProgramWithSource)
#define clCreateSubBuffer PLAIT_CL(clCreateSubBuffer)
#define clEnqueueBarrierWithWaitList PLAIT_CL(clEnqueueBarrierWithWaitList)
#define clEnqueueCopyBuffer PLAIT_CL(clEnqueueCopyBuffer)
#define clEnqueueCopyBufferRect PLAIT_CL(clEnqueueCopyBufferRect)
#define clEnqueueFillBuffer PLAIT_CL(clEnqueueFillBuffer)
#define clEnqueueMapBuffer PLAIT_CL(clEnqueueMapBuffer)
#define clEnqueueMarkerWithWaitList PLAIT_CL(clEnqueueMarkerWithWaitList)
#define clEnqueueMigrateMemObjects PLAIT_CL(clEnqueueMigrateMemObjects)
#define clEnqueueNDRangeKernel PLAIT_CL(clEnqueueNDRangeKernel)
#define clEnqueueReadBuffer PLAIT_CL(clEnqueueReadBuffer)
#define clEnqueueReadBufferRect PLAIT_CL(clEnqueueReadBufferRect)
#define clEnqueueUnmapMemObject PLAIT_CL(clEnqueueUnmapMemObject)
#define clEnqueueWriteBuffer PLAIT_CL(clEnqueueWriteBuffer)
#define clEnqueueWriteBufferRect PLAIT_CL(clEnqueueWriteBufferRect)
#define clFinish PLAIT_CL(clFinish)
#define clFlush PLAIT_CL(clFlush)
#define clGetCommandQueueInfo PLAIT_CL(clGetCommandQueueInfo)
#define clGetContextInfo PLAIT_CL(clGetContextInfo)
#define clGetDeviceIDs PLAIT_CL(clGetDeviceIDs)
#define clGetDeviceInfo PLAIT_CL(clGetDeviceInfo)
#define clGetEventInfo PLAIT_CL(clGetEventInfo)
#define clGetEventProfilingInfo PLAIT_CL(clGetEventProfilingInfo)
#define clGetKernelArgInfo PLAIT_CL(clGetKernelArgInfo)
#define clGetKernelInfo PLAIT_CL(clGetKernelInfo)
#define clGetKernelWorkGroupInfo PLAIT_CL(clGetKernelWorkGroupInfo)
#define clGetMemObjectInfo PLAIT_CL(clGetMemObjectInfo)
#define clGetPlatformIDs PLAIT_CL(clGetPlatformIDs)
#define clGetPlatformInfo PLAIT_CL(clGetPlatformInfo)
#define clGetProgramBuildInfo PLAIT_CL(clGetProgramBuildInfo)
#define clGetProgramInfo PLAIT_CL(clGetProgramInfo)
#define clReleaseCommandQueue PLAIT_CL(clReleaseCommandQueue)
#define clReleaseContext PLAIT_CL(clReleaseContext)
#define clReleaseDevice PLAIT_CL(clReleaseDevice)
#define clReleaseEvent PLAIT_CL(clReleaseEvent)
#define clReleaseKernel PLAIT_CL(clReleaseKernel)
#define clReleaseMemObject PLAIT_CL(clReleaseMemObject)
#define clReleaseProgram PLAIT_CL(clReleaseProgram)
#define clRetainCommandQueue PLAIT_CL(clRetainCommandQueue)
#define clRetainContext PLAIT_CL(clRetainContext)
#define clRetainDevice PLAIT_CL(clRetainDevice)
#define clRetainEvent PLAIT_CL(clRetainEvent)
#define clRetainKernel PLAIT_CL(clRetainKernel)
#define clRetainMemObject PLAIT_CL(clRetainMemObject)
#define clRetainProgram PLAIT_CL(clRetainProgram)
#define clSetKernelArg PLAIT_CL(clSetKernelArg)
#define clWaitForEvents PLAIT_CL(clWaitForEvents)
// NOLINTEND(readability-identifier-naming)
