// cuBLAS in CUDA kernels. A program that includes this links cuBLAS itself.
#pragma once

#include <cublas_v2.h>

#include <string>

#include <plait/cuda.hpp>
#include <plait/error.hpp>

namespace plait::cuda {

/// Throws unless a cuBLAS call succeeded, which fails the task.
inline void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw Error(std::string("cuBLAS: ") + cublasGetStatusString(status));
}

/// The cuBLAS handle that is tied to the context's stream.
inline cublasHandle_t cublas(Context& context) {
  struct Owner {
    explicit Owner(Context& of) {
      check(cublasCreate(&handle));
      check(cublasSetStream(handle, of.stream()));
    }
    Owner(const Owner&) = delete;
    Owner& operator=(const Owner&) = delete;
    ~Owner() { cublasDestroy(handle); }
    cublasHandle_t handle = nullptr;
  };
  return context.local<Owner>().handle;
}

}  // namespace plait::cuda
