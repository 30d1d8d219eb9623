#pragma once

#include <atomic>
#include <chrono>
#include <thread>

#include "base/hardware.hpp"

namespace plait::detail {

/// For short critical sections. Unlocking is a plain store, which halves the cost of a mutex.
class SpinLock {
 public:
  void lock() {
    if (locked_.exchange(true, std::memory_order_acquire)) [[unlikely]]
      contend();
  }
  bool try_lock() {
    return !locked_.load(std::memory_order_relaxed) &&
           !locked_.exchange(true, std::memory_order_acquire);
  }
  void unlock() { locked_.store(false, std::memory_order_release); }

 private:
  [[gnu::noinline]] void contend() {
    for (unsigned round = 0;; ++round) {
      if (!locked_.load(std::memory_order_relaxed) &&
          !locked_.exchange(true, std::memory_order_acquire))
        return;
      if (round < 12) {
        for (unsigned i = 0; i <= round * round / 4; ++i) relax();
      } else if (round < 64) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(std::chrono::microseconds(50));
      }
    }
  }

  std::atomic<bool> locked_{false};
};

}  // namespace plait::detail
