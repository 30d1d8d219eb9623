#pragma once

#include <functional>
#include <memory>

#include "cuda/calls.hpp"
#include "device/device.hpp"

namespace plait::cuda {

/// Launches recorded steps as a CUDA graph. `stream_of` is called only during launches.
std::unique_ptr<detail::Sequence> make_graph(int device,
                                             std::function<cudaStream_t(detail::Queue)> stream_of);

}  // namespace plait::cuda
