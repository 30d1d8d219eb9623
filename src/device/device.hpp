// What a back end provides. Coherence, eviction and pipelining are written once, above this.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <plait/backend.hpp>
#include <plait/detail/task_type.hpp>
#include <plait/layout.hpp>
#include <plait/origin.hpp>

namespace plait::detail {

/// Work in one queue runs in order; different queues overlap. The numbering is the same on every
/// device: two copy queues, then the ordinary compute queues, then the urgent ones.
using Queue = unsigned;
inline constexpr Queue upload_queue = 0;
inline constexpr Queue download_queue = 1;
inline constexpr Queue first_compute_queue = 2;
inline constexpr Queue first_urgent_queue = 10;
inline constexpr Queue queue_count = 14;

inline const DeviceEntry* entry_for(const TaskType& type, const Backend& backend) {
  for (const DeviceEntry& entry : type.devices)
    if (&entry.backend() == &backend) return &entry;
  return nullptr;
}

/// A point in a queue, in the back end's own terms.
using Event = void*;

/// Runs of bytes in a device's memory, `pitch` bytes apart.
struct Pitched {
  void* first;
  std::size_t pitch;
};

/// One task of a recording, and the earlier steps that it must follow.
struct Step {
  const DeviceEntry* entry;  ///< Null if the step only joins others.
  void* closure;
  void* const* views;
  std::span<const std::uint32_t> after;
};

class Sequence {
 public:
  virtual ~Sequence() = default;
  /// Enqueues all steps. They are the same each time, but for their views if `moved` is set.
  /// The queue is already ordered behind the last launch.
  virtual void launch(Queue queue, std::span<const Step> steps, bool moved) = 0;
};

/// What it takes for a device to gain from several queues and threads.
struct Pacing {
  /// Kernels that are timed at less share one queue. That time includes the launch and the timer.
  std::chrono::microseconds brief_kernel{12};
  /// If launches take longer on the host, more threads join in.
  std::chrono::microseconds slow_launch{7};
};

/// One device. Only `halt` waits for the device, and a call that fails throws an Error.
///
/// Calls come from any thread but never overlap, except for launches: those may overlap the other
/// calls, and each other if their queues differ. Destruction waits for all queues.
class Device {
 public:
  virtual ~Device() = default;

  /// Waits until no queue has work left. One failed call does not stop what was enqueued before.
  virtual void halt() noexcept = 0;

  [[nodiscard]] virtual Pacing pacing() const { return {}; }
  [[nodiscard]] virtual std::size_t free_memory() = 0;

  /// Returns memory that any queue can use at once, or null if there is no room.
  [[nodiscard]] virtual void* allocate(std::size_t bytes) = 0;
  /// No queue uses the memory any more.
  virtual void release(void* memory) noexcept = 0;

  /// Enqueue a copy between a region of the host and its place in a packed copy, in
  /// `upload_queue` or `download_queue`. An upload may read the host at once. The host is sure to
  /// have a download only once `finished` has said so of the queue's next `record`.
  virtual void upload(const Region& from, void* packed) = 0;
  virtual void download(const void* packed, const Region& to) = 0;

  /// Enqueues a copy of `count` runs from one allocation to another, in a compute queue.
  virtual void copy(Queue queue, Pitched from, Pitched to, std::size_t bytes,
                    std::size_t count) = 0;

  /// Calls `entry.run` with the queue's context, so that it enqueues its work there.
  virtual void launch(Queue queue, const DeviceEntry& entry, void* closure, void* const* views) = 0;

  /// For a profiler: what this thread launches between the two calls is one task. They count as
  /// launches.
  virtual void begin_range(std::string_view /*name*/, Origin /*origin*/) {}
  virtual void end_range() noexcept {}

  /// Returns something that launches recorded steps faster than one by one, if the device has it.
  /// This counts as a launch. The result may outlive the device.
  [[nodiscard]] virtual std::unique_ptr<Sequence> make_sequence() { return nullptr; }

  /// Returns an event that finishes with all that is in the queue now.
  [[nodiscard]] virtual Event record(Queue queue) = 0;
  /// The same, for an event that `between` can take.
  [[nodiscard]] virtual Event record_time(Queue queue) = 0;
  /// The time from one finished event to another.
  [[nodiscard]] virtual std::chrono::nanoseconds between(Event start, Event end) = 0;
  /// Makes what comes next in the queue wait for the event.
  virtual void wait(Queue queue, Event event) = 0;
  /// Throws if the device has failed.
  [[nodiscard]] virtual bool finished(Event event) = 0;
  /// Takes back a finished event. Queues that were told to wait for it are not affected.
  virtual void recycle(Event event) noexcept = 0;
};

}  // namespace plait::detail

namespace plait {

class Backend {
 public:
  /// Unlike `probe`, this touches no driver.
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual BackendInfo probe() const = 0;
  /// Starts one of the devices that `probe` lists.
  [[nodiscard]] virtual std::unique_ptr<detail::Device> open(int index) const = 0;

 protected:
  ~Backend() = default;
};

}  // namespace plait
