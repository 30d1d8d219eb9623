#pragma once

#include "graph/task_node.hpp"

namespace plait::detail {

/// Has a say in how a task ends. The task's type says where to find it. A task with a kernel gets
/// it by setting `attended` from there, on `Executor::running()`, so it can decide late and takes
/// the quick path until then. A task without a kernel has it from the start.
///
/// The calls come from whichever thread ends the task. They may submit, but not block or throw.
class Attendant {
 public:
  /// Once the kernel has ended. If this returns false, the task stays unfinished and keeps its
  /// data until `Executor::dismiss`.
  virtual bool may_end(TaskNode& task) = 0;

  /// Once its closure is gone and its successors are released. Waits for all tasks cover this.
  virtual void after_end() = 0;

  /// Whether `after_end` may take so long that the successors should go to other workers.
  bool takes_long = false;
  Attendant* next = nullptr;

 protected:
  ~Attendant() = default;
};

}  // namespace plait::detail
