// The OpenCL back end. This header needs no OpenCL headers, and works in a build without them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include <plait/backend.hpp>
#include <plait/build.hpp>
#include <plait/kernel.hpp>
#include <plait/source.hpp>

// NOLINTBEGIN(bugprone-reserved-identifier)
struct _cl_command_queue;
struct _cl_context;
struct _cl_device_id;
struct _cl_mem;
// NOLINTEND(bugprone-reserved-identifier)

/// `plait::opencl::impl(function)`, or nothing in a build without OpenCL, where `function` need
/// not exist. With it, one source file serves both builds.
#if PLAIT_HAS_OPENCL
#define PLAIT_OPENCL_IMPL(...) ::plait::opencl::impl(__VA_ARGS__)
#else
#define PLAIT_OPENCL_IMPL(...) ::plait::NoImpl()
#endif

namespace plait::detail {
std::unique_ptr<Module> build_opencl(const Source& source, int device);
}

namespace plait::opencl {

const Backend& backend();

/// Ties a task to one OpenCL device, or to any of them.
inline Place device(int index = -1) { return {.backend = &backend(), .index = index}; }

/// Throws unless an OpenCL call succeeded, which fails the task.
void check(int status, const char* what = "OpenCL");

/// The name of a status, such as "CL_INVALID_VALUE", or null if Plait knows none.
const char* status_name(int status);

struct Location {
  _cl_mem* buffer;
  std::size_t offset;  ///< In bytes.
};

class Buffers;

/// What an OpenCL implementation gets first. All work goes into `queue()`, which is in order.
///
/// OpenCL has no device pointers. Those in a task's views are stand-ins: they allow arithmetic,
/// and `locate` or `buffer` turns them into what OpenCL takes. Plait owns all that this hands out.
class Context {
 public:
  Context(int device, _cl_command_queue* queue, Buffers& buffers)
      : device_(device), queue_(queue), buffers_(&buffers) {}

  static const Backend& backend() { return opencl::backend(); }
  [[nodiscard]] int device() const { return device_; }
  [[nodiscard]] _cl_command_queue* queue() const { return queue_; }

  /// These two are the same for a device throughout the process.
  [[nodiscard]] _cl_context* context() const;
  [[nodiscard]] _cl_device_id* device_id() const;

  [[nodiscard]] Location locate(const void* pointer) const;
  /// A buffer that starts at the pointer, for a kernel's argument; null if nothing lies there.
  /// The offset must suit the device's alignment, as a multiple of 1024 bytes does.
  /// OpenCL forbids a kernel to write to buffers that overlap. So if it takes several arrays of one
  /// handle, give their sizes.
  [[nodiscard]] _cl_mem* buffer(const void* pointer, std::size_t most_bytes = SIZE_MAX) const;

 private:
  int device_;
  _cl_command_queue* queue_;
  Buffers* buffers_;
};

/// Marks a function as a kernel's OpenCL implementation.
template <class Fn>
constexpr DeviceImpl<Context, Fn> impl(Fn function) {
  return {std::move(function)};
}

/// Kernels in OpenCL C.
using Program = SourceProgram<Context, detail::build_opencl>;

}  // namespace plait::opencl
