// Which context a thread's CUDA calls go to.
#pragma once

#include <cuda.h>

#include "base/shared_library.hpp"
#include "cuda/calls.hpp"

namespace plait::cuda {

/// The runtime API can only name a device, and naming one starts it.
struct ContextApi {
  static const ContextApi& get() {
    static const ContextApi instance;
    return instance;
  }

  [[nodiscard]] CUcontext current() const {
    CUcontext context = nullptr;
    cuCtxGetCurrent(&context);
    return context;
  }

  detail::SharedLibrary library{"libcuda.so.1"};
  PLAIT_IMPORT(cuCtxGetCurrent);
  PLAIT_IMPORT(cuCtxSetCurrent);
};

/// Makes the device's primary context current. That costs next to nothing if it is already.
inline cudaError_t make_current(int device) {
  thread_local int last_device = -1;
  thread_local CUcontext last_context = nullptr;
  const ContextApi& api = ContextApi::get();
  if (device == last_device && api.current() == last_context) return cudaSuccess;
  const cudaError_t status = handled(cudaSetDevice(device));
  last_device = status == cudaSuccess ? device : -1;
  last_context = api.current();
  return status;
}

/// Keeps this thread's calls legal while some other stream is captured. Returns the mode before.
inline cudaStreamCaptureMode set_capture_mode(cudaStreamCaptureMode mode) {
  handled(cudaThreadExchangeStreamCaptureMode(&mode));
  return mode;
}

/// Makes a device current while it lives. Plait's calls can come on the program's own threads,
/// which it leaves as it found them.
class OnDevice {
 public:
  explicit OnDevice(int device) : before_(ContextApi::get().current()) {
    make_current(device);
    mode_ = set_capture_mode(cudaStreamCaptureModeRelaxed);
  }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() {
    if (mode_ != cudaStreamCaptureModeRelaxed) set_capture_mode(mode_);
    const ContextApi& api = ContextApi::get();
    if (api.current() != before_) api.cuCtxSetCurrent(before_);
  }

 private:
  CUcontext before_;
  cudaStreamCaptureMode mode_;
};

}  // namespace plait::cuda
