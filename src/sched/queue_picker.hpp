#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "data/coherence.hpp"

namespace plait::detail {

/// Spreads tasks over a device's compute queues, and decides which of them get an event.
/// An event costs the host about half as much as a launch. All calls need the lock of Coherence.
class QueuePicker {
 public:
  static constexpr unsigned most_streams = first_urgent_queue - first_compute_queue - 1;

  /// Unless `streams` is zero, all tasks share that many queues, whatever their priority.
  QueuePicker(Site& site, unsigned streams) : site_(site), streams_(streams) {}

  /// Picks a queue that no thread is launching into, and holds it until `give_back`.
  /// A `brief` kernel ends before the host can launch the next.
  /// Empty if the task is tied to a stream that is taken.
  std::optional<Queue> take(const TaskNode& task, bool brief);
  void give_back(Queue queue) { taken_ &= ~(1U << queue); }
  [[nodiscard]] bool is_idle() const { return taken_ == 0; }

  /// Before a task with these uses goes into the queue.
  void append(Queue queue, std::span<const Use> uses);

  /// Records the events without which work would never be seen to end; or, if `all`, late.
  void record_tails(bool all);

 private:
  [[nodiscard]] bool is_taken(Queue queue) const { return (taken_ >> queue & 1) != 0; }
  [[nodiscard]] bool waits_only_for(const TaskNode& task, Queue queue) const;

  Site& site_;
  unsigned streams_;
  unsigned taken_ = 0;
  /// How many brief kernels in a row each queue has been taken for.
  std::array<std::uint64_t, queue_count> brief_run_{};
  std::array<std::vector<Use>, queue_count> last_uses_;
};

}  // namespace plait::detail
