// cuSOLVER in CUDA kernels. A program that includes this links cuSOLVER itself.
#pragma once

#include <cusolverDn.h>

#include <string>

#include <plait/cuda.hpp>
#include <plait/error.hpp>

namespace plait::cuda {

/// Throws unless a cuSOLVER call succeeded, which fails the task.
inline void check(cusolverStatus_t status) {
  if (status != CUSOLVER_STATUS_SUCCESS)
    throw Error("cuSOLVER: status " + std::to_string(static_cast<int>(status)));
}

/// The dense cuSOLVER handle that is tied to the context's stream.
inline cusolverDnHandle_t cusolver(Context& context) {
  struct Owner {
    explicit Owner(Context& of) {
      check(cusolverDnCreate(&handle));
      check(cusolverDnSetStream(handle, of.stream()));
    }
    Owner(const Owner&) = delete;
    Owner& operator=(const Owner&) = delete;
    ~Owner() { cusolverDnDestroy(handle); }
    cusolverDnHandle_t handle = nullptr;
  };
  return context.local<Owner>().handle;
}

}  // namespace plait::cuda
