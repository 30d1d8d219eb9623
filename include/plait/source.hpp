// Kernels that are compiled at run time. plait/opencl.hpp and plait/cuda_source.hpp have the
// languages.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <plait/detail/arguments.hpp>
#include <plait/kernel.hpp>

namespace plait {

/// The shape of a launch, in up to three dimensions. `items` is rounded up to whole groups.
struct Grid {
  /// Work-items (CUDA: threads) in all. Default: the task's Range, else one group.
  std::array<std::size_t, 3> items = {};
  /// Work-items in a work-group (CUDA: block). Default: up to 256; one for a single item.
  std::array<std::size_t, 3> group = {};
};

namespace detail {

struct Source;
class Module;
struct SourceState;
struct EntryState;

/// Builds a source for one device of a back end.
using Compiler = std::unique_ptr<Module> (*)(const Source& source, int device);

SourceState& source_from_text(Compiler compiler, std::string text, std::string options);
SourceState& source_from_file(Compiler compiler, const std::string& path, std::string options);
EntryState& entry_of(SourceState& source, std::string_view name);
void launch_entry(EntryState& entry, int device, void* context, const Grid& grid,
                  const Arguments& arguments);

}  // namespace detail

/// Enqueues one kernel of a program. An implementation of your own may call it too.
template <class Context>
struct SourceKernel {
  template <class... Args>
  void operator()(Context& context, const Args&... args) const {
    detail::Arguments arguments;
    (arguments.add(args), ...);
    detail::launch_entry(*entry, context.device(), &context, grid, arguments);
  }

  detail::EntryState* entry;
  Grid grid;
};

/// Source code with kernels in it. It is built for a device when a task first needs it there.
///
/// The process keeps each distinct source and its builds to the end. So a program and its kernels
/// are plain values, free to copy and to drop, and the same text is never built twice.
template <class Context, detail::Compiler Compile>
class SourceProgram {
 public:
  /// `options` go to the compiler, and are separated by spaces.
  explicit SourceProgram(std::string text, std::string options = {})
      : state_(&detail::source_from_text(Compile, std::move(text), std::move(options))) {}

  /// Reads the file now, and throws if it cannot.
  static SourceProgram from_file(const std::string& path, std::string options = {}) {
    return SourceProgram(detail::source_from_file(Compile, path, std::move(options)));
  }

  /// An implementation for a Kernel, or to submit as it is.
  [[nodiscard]] DeviceImpl<Context, SourceKernel<Context>> kernel(std::string_view name,
                                                                  const Grid& grid = {}) const {
    return {{&detail::entry_of(*state_, name), grid}};
  }

 private:
  explicit SourceProgram(detail::SourceState& state) : state_(&state) {}

  detail::SourceState* state_;
};

}  // namespace plait
