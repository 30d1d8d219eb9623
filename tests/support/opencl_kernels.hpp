// The tests' operation on OpenCL. It exists only in a build with OpenCL.
#pragma once

#include <plait/opencl.hpp>

#include "support/operation.hpp"

namespace plait::test {

/// Runs the C++ operation itself, as a native kernel. That needs a CPU device, such as PoCL's.
void enqueue(opencl::Context& context, const Operation& operation);

}  // namespace plait::test
