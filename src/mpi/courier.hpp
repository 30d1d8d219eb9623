#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <thread>
#include <vector>

#include "base/thread.hpp"
#include "mpi/channel.hpp"
#include "sched/poller.hpp"

namespace plait::detail {

/// Decides which thread drives the channels of a runtime.
///
/// Whoever makes a transfer ready starts it, and idle workers listen. A thread of its own covers
/// the times when all workers are busy or asleep. It looks ever less often while nothing moves, and
/// not at all while nothing is expected. If only the main thread may call MPI, that thread does all
/// of it, whenever it submits or waits.
///
/// `start` pushes a task, then reads `expecting_`; a poll clears `expecting_`, then looks for new
/// tasks. Likewise the thread sets `is_parked_` before its last look at `expecting_`.
class Courier final : public Poller {
 public:
  Courier(Executor& executor, bool is_funnelled);
  ~Courier() override { stop(); }

  void stop();

  void add(Channel& channel);
  void remove(Channel& channel);

  /// Calls `change` under the wire's lock, then polls until `is_done`, which is called under it
  /// too and may start more.
  void run(const std::function<void()>& change, const std::function<bool()>& is_done);

  /// Collective: replaces each value by the largest that any rank gives.
  void maximise(Channel& channel, std::span<std::int64_t> values);

  void start(TaskNode& task) override;
  void push(Lane& lane) override;
  TaskNode* serve(Worker& worker) override;
  void sleep(Signal& signal, std::uint32_t epoch, Duration limit) override;

 private:
  enum class Depth { send, listen, watch };
  class Pace;

  [[nodiscard]] bool may_call() const { return !caller_ || *caller_ == std::this_thread::get_id(); }
  bool poll(Lane& lane, Depth depth);
  bool poll_alone();
  void expect();
  [[nodiscard]] Duration least_pause() const;
  void watch();

  Executor& executor_;
  std::optional<std::thread::id> caller_;  ///< Set if no other thread may call MPI.
  std::vector<Channel*> channels_;         ///< Guarded by the wire's lock.

  alignas(apart) std::atomic<TaskNode*> started_{nullptr};
  alignas(apart) std::atomic<bool> was_served_{false};
  alignas(apart) std::atomic<bool> is_parked_{false};
  std::atomic<bool> is_stopping_{false};
  Signal alarm_;
  Thread thread_;
};

}  // namespace plait::detail
