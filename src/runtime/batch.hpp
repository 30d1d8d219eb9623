#pragma once

#include <initializer_list>
#include <span>
#include <vector>

#include "runtime/core.hpp"
#include "runtime/recorder.hpp"

namespace plait::detail {

/// One turn on the submitting side. It holds the lock, adds tasks along with those that they call
/// for, and starts them all when it goes, after unlocking.
class Batch {
 public:
  explicit Batch(Core& core) : core_(core) { core_.submit_lock.lock(); }
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  ~Batch() {
    if (first_ == nullptr)
      core_.submit_lock.unlock();
    else
      unlock_and_start();
  }

  [[nodiscard]] Core& core() const { return core_; }

  /// Adds a task whose data is usable as it stands (see partitions.hpp), after the joins and
  /// merges that its accesses call for. It keeps each handle's state up to date.
  TaskNode& add(TaskSpec spec);

  /// Adds a task of the runtime's own that only has its data brought to the host.
  void add_on_host(std::span<const Use> uses);
  void add_on_host(std::initializer_list<Use> uses) { add_on_host({uses.begin(), uses.end()}); }

  /// Adds a task that waits for all uses of the nodes, with no merge and no effect on them.
  TaskNode& add_raw(const TaskSpec& spec);

  /// Merges the node's open reduction, if it has one.
  void merge_reduction(Node& node);

  /// Gives the node's reducer to its private copies, from here on.
  void install_reducer(Node& node, const std::shared_ptr<const Reducer>& reducer);

  /// Gives the node Turns if it has none, and notes that the present submission is out of turn.
  void skip_turn(Node& node);
  /// Adds a task with one access, out of turn, that gets its node at once from whoever has it.
  TaskNode& add_intruder(TaskSpec spec);

  /// Whether the caller is about to wait for the last task. If that is the only one, the batch
  /// watches its predecessors briefly first: a task that hangs on one moves to a worker's core.
  void watch_last(bool watches) { watches_ = watches; }

 private:
  TaskNode& add_taking_turns(TaskSpec spec, std::size_t inferred);
  void unlock_and_start();
  TaskNode& append(TaskNode& task);
  void make_room(Node& node, Mode mode);
  void note_effects(const TaskSpec& spec);

  Core& core_;
  TaskNode* first_ = nullptr;  ///< The new tasks, linked in order.
  TaskNode** last_ = &first_;
  bool eager_ = false;
  bool watches_ = false;
};

}  // namespace plait::detail
