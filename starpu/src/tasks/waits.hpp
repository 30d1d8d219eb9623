#pragma once

#include <atomic>
#include <functional>

#include "base/state.hpp"

namespace plait::starpu {

/// Blocks until the condition holds. Whoever makes it true notifies the core's progress signal.
void wait_until(const char* call, const std::function<bool()>& condition);

/// Waits for a task that is not detached, and destroys it if it says so.
void wait_for(const char* call, starpu_task& task);

/// Lets the tasks run that still can, and drops those that wait for what will never come.
void finish_for_shutdown(State& state);
/// Set while it drops them: no kernel and no callback runs any more.
[[gnu::visibility("hidden")]] extern std::atomic<bool> is_dropping;

/// Negative if the number of submitted tasks has no limit.
[[gnu::visibility("hidden")]] extern std::atomic<int> most_submitted;
void wait_for_room();
inline void respect_limit() {
  if (most_submitted.load(std::memory_order_relaxed) >= 0) [[unlikely]]
    wait_for_room();
}

}  // namespace plait::starpu
