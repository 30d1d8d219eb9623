#include "support/opencl_kernels.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>

namespace plait::test {
namespace {

struct Lookup {
  void* memory;  ///< OpenCL replaces the buffer with its address.
  std::size_t offset;
  Word** result;
};

void look_up(void* erased) {
  const auto& [memory, offset, result] = *static_cast<Lookup*>(erased);
  *result = reinterpret_cast<Word*>(static_cast<std::byte*>(memory) + offset);
}

void run(void* erased) {
  const std::unique_ptr<Operation> operation(*static_cast<Operation**>(erased));
  (*operation)();
}

}  // namespace

// PoCL reorders the buffers of a native kernel that has several, so each gets a kernel of its own.
void enqueue(opencl::Context& context, const Operation& operation) {
  auto* copy = new Operation(operation);
  for (std::size_t k = 0; k < copy->count; ++k) {
    const auto [buffer, offset] = context.locate(copy->views[k].data);
    Lookup lookup{buffer, offset, &copy->views[k].data};
    const void* place = &lookup.memory;
    opencl::check(clEnqueueNativeKernel(context.queue(), look_up, &lookup, sizeof(lookup), 1,
                                        &buffer, &place, 0, nullptr, nullptr));
  }
  opencl::check(clEnqueueNativeKernel(context.queue(), run, &copy, sizeof(void*), 0, nullptr,
                                      nullptr, 0, nullptr, nullptr));
}

}  // namespace plait::test
