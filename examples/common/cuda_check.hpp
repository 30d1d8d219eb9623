#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include <plait/error.hpp>

namespace example {

/// Throws unless a call to the CUDA runtime succeeded.
inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw plait::Error(std::string("CUDA: ") + cudaGetErrorString(status));
}

}  // namespace example
