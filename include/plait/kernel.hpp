#pragma once

#include <string_view>
#include <tuple>
#include <utility>

namespace plait {

/// A kernel's implementation for one back end, as `cuda::impl` makes it. The function runs on the
/// host, gets a `Context&` before the task's arguments, and enqueues work without waiting for it.
template <class Context, class Function>
struct DeviceImpl {
  [[no_unique_address]] Function function;
};

/// Stands for an implementation that this build cannot have.
struct NoImpl {};

/// One operation with an implementation per device type. A plain function is the CPU's.
///
///     const plait::Kernel scale("scale", scale_cpu, plait::cuda::impl(scale_cuda));
template <class... Impls>
struct Kernel {
  /// The name must outlive the kernel object; a string literal does.
  constexpr explicit Kernel(std::string_view kernel_name, Impls... implementations)
      : name(kernel_name), impls(std::move(implementations)...) {}

  std::string_view name;
  std::tuple<Impls...> impls;
};

/// The kernel of a task that only orders other tasks. It takes no worker and moves no data.
struct NoKernel {};
inline constexpr NoKernel no_kernel;

}  // namespace plait
