// What plain launches and graphs have in common.
#pragma once

#include <utility>

#include <plait/cuda.hpp>
#include <plait/detail/task_type.hpp>

#include "cuda/calls.hpp"

namespace plait::cuda {

using OwnedEvent = Owned<cudaEvent_t, cudaEventDestroy>;

inline OwnedEvent make_event(unsigned flags = cudaEventDisableTiming) {
  cudaEvent_t event = nullptr;
  require(cudaEventCreateWithFlags(&event, flags), "creating an event");
  return OwnedEvent(event);
}

inline Stream make_stream(bool urgent) {
  int lowest = 0;
  int highest = 0;
  require(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "asking for stream priorities");
  cudaStream_t stream = nullptr;
  require(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, urgent ? highest : lowest),
          "creating a stream");
  return Stream(stream);
}

inline void call_kernel(Context& context, const detail::DeviceEntry& entry, void* closure,
                        void* const* views) {
  // An earlier kernel may have changed the device.
  thread_local bool has_context = false;
  int current = 0;
  if (!std::exchange(has_context, true) || cudaGetDevice(&current) != cudaSuccess ||
      current != context.device())
    require(cudaSetDevice(context.device()), "choosing the device");
  // A launch reports its errors only as the last error, so none may be left over from before.
  cudaGetLastError();
  entry.run(closure, views, &context);
  const cudaError_t status = cudaGetLastError();
  // No launch gives these; they come from calls whose result the kernel has seen.
  if (status != cudaErrorMemoryAllocation && status != cudaErrorInvalidDevice)
    require(status, "CUDA");
}

}  // namespace plait::cuda
