// The machine's OpenCL devices, numbered across all platforms.
#pragma once

#include <plait/backend.hpp>

#include "opencl/bindings.hpp"

namespace plait::opencl {

BackendInfo list_devices();

const cl::Device& device_at(int index);

/// Starts the device at the first call. Runtimes share the context, and so what is built in it.
const cl::Context& context_at(int index);

}  // namespace plait::opencl
