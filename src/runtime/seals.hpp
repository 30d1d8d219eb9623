// PLAIT_CHECK for what the program itself does to registered memory between its tasks.
//
// Where the program learns that no task is left to change a node, after acquire(), drain() or
// wait(task) and at the end of a scoped access, the node's memory is sealed with a fingerprint.
// Every change by the runtime belongs to a task that names the node, be it a merge, a switch or a
// receive. So until the next task is added, a change can only be the program's.
#pragma once

#include <cstdint>

#include "graph/task_node.hpp"
#include "sched/hold.hpp"

namespace plait::detail {

class Core;

/// For the submitting side, and only under PLAIT_CHECK. The seal of a node is its keepsake.
class Seals {
 public:
  explicit Seals(Core& core) : core_(core) {}

  /// Before a new task starts. Data with a broken seal is poisoned, as by a failed task.
  void inspect(const TaskNode& task);

  /// Before a granted access ends.
  void seal(const Hold& hold);
  /// Seals the nodes whose tasks are all done.
  void seal_idle();

  /// The memory is the program's again: all of it,
  void give_back() { ++phase_; }
  /// or that of one whole.
  static void give_back(Node& root);

 private:
  struct Seal;

  Seal& seal_of(Node& node) const;
  [[nodiscard]] bool is_sure(Node& node) const;
  void apply(Node& node) const;
  void compare(Node& node, Seal& seal) const;

  Core& core_;
  std::uint64_t phase_ = 1;  ///< Counts the calls of wait().
  std::uint64_t sweeps_ = 0;
};

}  // namespace plait::detail
