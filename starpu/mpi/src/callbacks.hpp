#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <vector>

#include "base/thread.hpp"

namespace plait::starpu::mpi {

/// Runs the callbacks of messages on a thread of their own. Programs count on their running one at
/// a time, while all workers are busy, and never within the call that posts the message.
class Callbacks {
 public:
  ~Callbacks();

  void push(std::function<void()> callback);

  /// Waits until none is left, and returns how many there have been.
  std::uint64_t drain();
  [[nodiscard]] bool is_own_thread();

 private:
  void work();

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable is_drained_;
  std::vector<std::function<void()>> queue_;
  std::uint64_t pushed_ = 0;
  std::uint64_t done_ = 0;
  bool is_stopping_ = false;
  detail::Thread thread_;  ///< From the first callback on.
};

}  // namespace plait::starpu::mpi
