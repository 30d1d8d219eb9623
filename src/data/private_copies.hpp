#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "data/node.hpp"
#include "device/device.hpp"

namespace plait::detail {

/// The memory behind reduce and scratch accesses: one copy for each CPU worker and each device
/// queue that asks for one. A copy is a node like any other, so coherence carries its first value
/// to the device and its last value back, and merging needs no device code.
class PrivateCopies {
 public:
  /// Without a reducer the copies are scratch memory.
  PrivateCopies(Node& owner, unsigned workers, std::shared_ptr<const Reducer> reducer);

  /// Only while no task uses the copies and none is unmerged.
  void set_reducer(std::shared_ptr<const Reducer> reducer) { reducer_ = std::move(reducer); }

  Node& for_worker(unsigned worker) { return prepare(workers_[worker]); }
  Node& for_queue(unsigned device, Queue queue);

  /// The copies that devices have used. Only while no task uses any.
  [[nodiscard]] std::vector<Node*> of_devices() const;

  /// Merges every copy into the owner's host memory, where all must be. If the owner has no
  /// value, it starts as the identity.
  void merge(bool owner_has_value);

 private:
  struct Copy {
    std::unique_ptr<Node> node;
    bool started = false;
  };

  Node& prepare(Copy& copy) {
    if (!copy.started) start(copy);
    return *copy.node;
  }
  void start(Copy& copy);

  Node& owner_;
  std::shared_ptr<const Reducer> reducer_;
  std::vector<Copy> workers_;
  std::mutex devices_mutex_;
  std::vector<Copy> queues_;  ///< By device, then by queue.
};

/// The host views for a kernel on a worker. `operands` are nodes. The result lasts until this
/// thread's next call.
template <class ModeOf>
void* const* views_for(unsigned worker, std::span<void* const> operands, ModeOf mode_of) {
  thread_local std::vector<void*> views;
  views.assign(operands.begin(), operands.end());
  for (std::size_t i = 0; i < views.size(); ++i)
    if (is_private(mode_of(i)))
      views[i] = &static_cast<Node*>(views[i])->privates->for_worker(worker);
  return views.data();
}

/// For the operands of a task in the pool, which its modes follow.
inline void* const* views_for(unsigned worker, void* const* operands, std::size_t count) {
  return views_for(worker, {operands, count}, [&](std::size_t i) {
    return reinterpret_cast<const Mode*>(operands + count)[i];
  });
}

inline void* const* views_for(unsigned worker, const TaskNode& task) {
  return task.has(privates) ? views_for(worker, task.operands, task.use_count) : task.operands;
}

}  // namespace plait::detail
