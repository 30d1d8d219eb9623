#pragma once

#include <algorithm>
#include <array>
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
///
/// A task that waits takes a thread from those that make room. A *producer*, which has submitted
/// many tasks itself, waits unless half of the CPU workers do. Any other task is a *spawner*, such
/// as a step of a recursion, and waits only while nobody else submits. If one of a kind cannot
/// wait, holding the others back saves no memory, so that kind is allowed another window.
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
  void reset() {
    windows_.store(1, std::memory_order_relaxed);
    for (auto& allowed : allowed_) allowed.store(0, std::memory_order_relaxed);
  }

 private:
  enum Kind : std::uint8_t { program, io_producer, cpu_producer, spawner, kinds };

  bool ends_window();
  [[nodiscard]] Kind callers_kind() const;
  void wait_for_workers();
  void sleep_until_room(Kind kind);
  void allow_more(Kind kind);
  [[nodiscard]] std::size_t limit(Kind kind) const {
    return std::max(window_ * windows_.load(std::memory_order_relaxed),
                    allowed_[kind].load(std::memory_order_relaxed));
  }

  Core& core_;
  std::size_t window_;  ///< In chunks.
  std::uint64_t generation_ = 0;
  std::uint64_t window_start_ = 0;  ///< Under a seed: the generation of the last wait.
  std::atomic<std::size_t> windows_{1};
  std::array<std::atomic<std::size_t>, kinds> allowed_{};  ///< In chunks.
  std::atomic<unsigned> waiting_cpu_producers_{0};
  std::atomic<unsigned> waiting_spawners_{0};
  std::atomic<std::uint64_t> finished_at_growth_{0};
};

}  // namespace plait::detail
