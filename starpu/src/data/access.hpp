// What a task needs of its handles: a core Use for each access, and its kernel's buffers.
//
// The core's view of a dense handle is its StarPU interface, so the views that the core hands to
// a kernel on the CPU or on CUDA are the buffers as they stand. A task for which `use_of` has set
// `care` calls `follow_up` once it is submitted, and gets its buffers from `buffers_for`. So does
// every task on OpenCL, whether or not it needs care.
#pragma once

#include <starpu.h>

#include <atomic>
#include <cstddef>
#include <cstdint>

#include <plait/access.hpp>

/// The part of a handle that submissions read. The rest is `Datum`.
struct _starpu_data_state {  // NOLINT(bugprone-reserved-identifier): StarPU's name
  plait::detail::Node* node = nullptr;
  /// Why an access cannot be taken as it stands. Zero if it can.
  std::atomic<std::uint64_t> quirks{0};
  starpu_data_interface_ops* ops = nullptr;

  /// For a layer above, such as MPI. The hook is called at the start of unregistering.
  void* extension = nullptr;
  void (*on_unregister)(starpu_data_handle_t handle) = nullptr;
};

namespace plait::starpu {

detail::Use use_with_care(const char* call, starpu_data_handle_t handle, int mode, bool ordered,
                          bool& care);

/// Call it just before the task is submitted, when nothing can refuse the task any more: it may
/// submit tasks itself, and it notes that a written handle has a value. `ordered` is the task's
/// sequential consistency for this access. `care` is set or left as it is.
inline detail::Use use_of(const char* call, starpu_data_handle_t handle, int mode, bool ordered,
                          bool& care) {
  static_assert(STARPU_R - 1 == static_cast<int>(Mode::read) &&
                STARPU_W - 1 == static_cast<int>(Mode::write) &&
                STARPU_RW - 1 == static_cast<int>(Mode::update));
  if (handle != nullptr && ordered && mode >= STARPU_R && mode <= STARPU_RW &&
      handle->quirks.load(std::memory_order_acquire) == 0) [[likely]]
    return {handle->node, static_cast<Mode>(mode - 1)};
  return use_with_care(call, handle, mode, ordered, care);
}

/// Submits what must follow the task that this thread has just submitted, such as a write-through.
void follow_up();

/// For a kernel that is about to run on this thread. The result lasts until this thread's next
/// call. It may run a multiformat conversion, so the worker and its stream must be current.
void** buffers_for(void* const* views, std::size_t count, unsigned memory_node);

/// After a device kernel whose buffers came from `buffers_for`, while its stream is still current.
void after_device_kernel();

/// For `specific_nodes`: the kernel gets this access in main memory even if it runs on a device.
detail::Use in_main_memory(detail::Use use, bool& care);

/// The handle behind a view that the core gave a kernel.
starpu_data_handle_t handle_of(const void* view);

}  // namespace plait::starpu
