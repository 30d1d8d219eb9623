#pragma once

#include <array>
#include <deque>
#include <functional>

#include "device/timeline.hpp"
#include "trace/tracer.hpp"

namespace plait::detail::trace {

/// Puts a timed event on each side of a device's work, and turns their times into the host's.
///
/// A device tells only the time between two events. So one event is the anchor, and its time on
/// the host is an estimate that each later event corrects: none can happen before it was enqueued,
/// or after it was seen to have finished. An event in an idle queue makes that tight.
class DeviceClock final : public DeviceTracer {
 public:
  struct Work {
    Queue queue = 0;
    Clock::time_point start;
    Duration time{};
    TaskRef task = no_task;  ///< None for a copy.
    std::size_t bytes = 0;
  };

  DeviceClock(Timeline& timeline, std::function<void(const Work&)> report)
      : timeline_(timeline), report_(std::move(report)) {}
  DeviceClock(const DeviceClock&) = delete;
  DeviceClock& operator=(const DeviceClock&) = delete;
  ~DeviceClock() override;

  void begin(Queue queue) override;
  void end_kernel(Queue queue, TaskRef task) override { end(queue, task, 0); }
  void end_copy(Queue queue, std::size_t bytes) override { end(queue, no_task, bytes); }
  void poll() override;

 private:
  struct Timed {
    Work work;  ///< Until it has finished, `start` is when it was enqueued.
    Event first = nullptr;
    Event last = nullptr;
  };

  void end(Queue queue, TaskRef task, std::size_t bytes);
  void conclude(Device& device, Timed& timed);

  Timeline& timeline_;
  std::function<void(const Work&)> report_;
  std::array<std::deque<Timed>, queue_count> pending_;
  std::array<Clock::time_point, queue_count> busy_until_{};
  Event anchor_ = nullptr;
  Clock::time_point anchor_time_;
};

}  // namespace plait::detail::trace
