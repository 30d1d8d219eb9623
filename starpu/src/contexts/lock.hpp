#pragma once

#include <mutex>

#include "contexts/context.hpp"

namespace plait::starpu {

inline std::mutex contexts_mutex;

/// Calls `body` with a context, under the lock of all of them.
template <class Body>
auto with_context(const char* call, unsigned id, Body body) {
  const std::lock_guard lock(contexts_mutex);
  return body(context(call, id));
}

}  // namespace plait::starpu
