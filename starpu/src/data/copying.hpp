// Copies between interfaces that the core's coherence has no part in.
#pragma once

#include <starpu.h>

namespace plait::starpu {

using AnyToAny = decltype(starpu_data_copy_methods::any_to_any);

/// Null if the interface has none.
AnyToAny any_to_any_of(const starpu_data_interface_ops& ops);

/// An interface, and the node that its memory is on.
struct Located {
  void* interface;
  unsigned node;
};

/// Returns false if the interface has no method for these nodes. With `in_launch`, this thread
/// is launching a kernel on the device, and the copy may still be in its queue afterwards.
bool copy_interface(const starpu_data_interface_ops& ops, Located from, Located to,
                    bool in_launch = false);

}  // namespace plait::starpu
