#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "graph/task_node.hpp"

namespace plait::detail {

class Core;

/// Holds a submitter back while too many tasks are unfinished, so that memory stays flat.
///
/// The tasks might be waiting for something that the submitter will do later, and that cannot be
/// told from their being slow. So each stretch of time in which no task ends admits one more
/// window. Only a silence longer than all before it does, so slow tasks add no more than the
/// slowest of them.
class Throttle {
 public:
  explicit Throttle(Core& core);

  /// Submitting side: whether this task is the first of its chunk.
  bool is_due(TaskRef task) {
    return std::exchange(generation_, task.generation()) != task.generation();
  }

  /// Submitting side: makes the next task due.
  void rearm() { generation_ = 0; }

  /// Without the lock.
  [[gnu::noinline]] void wait_for_room();

  /// When no task is left.
  void reset() { windows_.store(1, std::memory_order_relaxed); }

 private:
  bool ends_window();
  void wait_for_workers();
  [[nodiscard]] std::size_t limit() const {
    return window_ * windows_.load(std::memory_order_relaxed);
  }

  Core& core_;
  std::size_t window_;  ///< In chunks.
  std::uint64_t generation_ = 0;
  std::uint64_t window_start_ = 0;  ///< Under a seed: the generation of the last wait.
  std::atomic<std::size_t> windows_{1};
  std::atomic<std::uint64_t> finished_at_growth_{0};
};

}  // namespace plait::detail
