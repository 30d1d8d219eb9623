#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <thread>

#include <plait/detail/closure.hpp>

#include "graph/task_node.hpp"

namespace plait::detail {

/// A task that a thread of the program carries out by hand. It is granted when it would run, and
/// ends when it has been both granted and released, in either order. For waits it counts as
/// finished from the grant on.
struct Hold {
  enum class State { waiting, granted, released };

  std::atomic<State> state{State::waiting};
  bool lacks_input = false;  ///< Set before the grant.
  /// Called just before the grant, on any thread. It may release the hold, and must not throw.
  std::function<void(const std::shared_ptr<Hold>&)> on_grant;
  TaskNode* task = nullptr;
  TaskRef ref = no_task;
  Node* node = nullptr;
  std::size_t scoped_at = 0;  ///< Its place among the scoped accesses, if it is one.
  std::thread::id thread = std::this_thread::get_id();

  [[nodiscard]] bool is_waiting() const { return state.load() == State::waiting; }
};

/// Joins a group that may have holds. Like them, it counts as finished before it ends.
inline constexpr TaskType join_of_holds;

inline constexpr TaskType hold_type = task_type_of<std::shared_ptr<Hold>>(nullptr);

}  // namespace plait::detail
