#pragma once

#include <plait/task.hpp>

#include "graph/task_node.hpp"

namespace plait::detail {

class Core;

/// A task that ends when its owner says so, for others to name in `after`. It lets a task take its
/// place in the order of its data before all that it must follow has been submitted. No wait for
/// all tasks waits for a gate itself.
class Gate {
 public:
  Gate() = default;
  explicit Gate(Core& core);

  explicit operator bool() const { return node_ != nullptr; }
  [[nodiscard]] Task task() const;

  /// Once, from any thread, on any one copy.
  void open() const;

 private:
  Core* core_ = nullptr;
  TaskNode* node_ = nullptr;
  TaskRef ref_ = no_task;
};

}  // namespace plait::detail
