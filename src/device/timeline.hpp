#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <vector>

#include "device/device.hpp"

namespace plait::detail {

/// The end of one piece of work in a device's queue. Tickets count from 1; 0 is always reached.
struct Mark {
  std::uint64_t ticket = 0;
  unsigned device = 0;
  Queue queue = 0;
};

/// Numbers the work in each queue of a device, so that most of it needs no event.
///
/// It absorbs the device's errors: after the first one nothing more is enqueued, and no further
/// mark is reached until `abandon`. Calls must not overlap.
class Timeline {
 public:
  Timeline(Device& device, unsigned id) : device_(device), id_(id) {}
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;
  ~Timeline() { abandon(); }

  /// Marks what was just enqueued.
  Mark advance(Queue queue) { return {++queues_[queue].issued, id_, queue}; }

  /// Calls the device, unless it has failed.
  template <class Call>
  void attempt(Call call) noexcept {
    if (failure_) return;
    try {
      call(device_);
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  /// Puts an event behind the queue's work, so that it can be waited for apart from what follows.
  void record(Queue queue);

  /// Makes what comes next in `queue` wait for a ticket of another queue.
  void order(Queue queue, Queue other, std::uint64_t ticket) {
    if (other != queue && !reached(other, ticket) && ticket > queues_[queue].awaited[other])
      await(queue, other, ticket);
  }

  /// Times what goes into a queue between the two calls. `poll` reports it.
  using Report = std::function<void(std::chrono::nanoseconds)>;
  [[nodiscard]] Event start_timer(Queue queue);
  void stop_timer(Queue queue, Event start, Report report);

  void poll();

  /// Gives back an event, if it is one, that a caller of `attempt` has recorded.
  void recycle(Event event) {
    if (event != nullptr) device_.recycle(event);
  }

  [[nodiscard]] bool reached(Queue queue, std::uint64_t ticket) const {
    return ticket <= queues_[queue].finished;
  }
  [[nodiscard]] std::uint64_t issued(Queue queue) const { return queues_[queue].issued; }
  [[nodiscard]] std::uint64_t finished(Queue queue) const { return queues_[queue].finished; }
  [[nodiscard]] std::uint64_t unrecorded(Queue queue) const {
    return queues_[queue].issued - queues_[queue].recorded;
  }

  [[nodiscard]] bool is_idle() const {
    return std::ranges::all_of(queues_, [](const auto& q) { return q.finished == q.issued; });
  }

  [[nodiscard]] std::exception_ptr failure() const { return failure_; }

  /// Gives up on all enqueued work: every mark counts as reached.
  void abandon();

 private:
  struct Recorded {
    std::uint64_t ticket;
    Event event;
  };
  struct QueueState {
    std::uint64_t issued = 0;
    std::uint64_t recorded = 0;
    std::uint64_t finished = 0;
    std::deque<Recorded> events;
    std::array<std::uint64_t, queue_count> awaited{};  ///< The latest ticket of each other queue.
  };

  struct Timer {
    Event start;
    Event end;
    Report report;
  };

  void await(Queue queue, Queue other, std::uint64_t ticket);

  Device& device_;
  unsigned id_;
  std::array<QueueState, queue_count> queues_;
  std::vector<Timer> timers_;
  std::exception_ptr failure_;
};

}  // namespace plait::detail
