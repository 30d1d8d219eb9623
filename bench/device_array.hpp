// Device memory for the baselines, which run without Plait.
#pragma once

#include <cstddef>
#include <memory>

#include "common/cuda_check.hpp"

namespace bench {

template <class T>
using DeviceArray = std::unique_ptr<T, cudaError_t (*)(void*)>;

template <class T>
DeviceArray<T> device_array(std::size_t size) {
  void* memory = nullptr;
  example::check(cudaMalloc(&memory, size * sizeof(T)));
  return {static_cast<T*>(memory), cudaFree};
}

}  // namespace bench
