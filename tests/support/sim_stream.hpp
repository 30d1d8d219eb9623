#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <random>
#include <thread>
#include <utility>

namespace plait::sim {

/// One queue of a simulated device: a thread that runs work in order, after random delays.
/// Streams share no lock, so only events order one against another.
class Stream {
 public:
  explicit Stream(std::uint64_t seed) : random_(seed), thread_([this] { run(); }) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() {
    push(nullptr);
    thread_.join();
  }

  /// An empty function ends the thread.
  void push(std::function<void()> work) {
    const std::lock_guard lock(mutex_);
    queue_.push_back(std::move(work));
    filled_.notify_one();
  }

 private:
  std::function<void()> pop() {
    std::unique_lock lock(mutex_);
    filled_.wait(lock, [this] { return !queue_.empty(); });
    auto work = std::move(queue_.front());
    queue_.pop_front();
    return work;
  }

  void run() {
    while (const auto work = pop()) {
      if (random_() % 8 == 0)
        std::this_thread::sleep_for(std::chrono::microseconds(random_() % 100));
      work();
    }
  }

  std::mutex mutex_;
  std::condition_variable filled_;
  std::deque<std::function<void()>> queue_;
  std::mt19937_64 random_;
  std::thread thread_;
};

}  // namespace plait::sim
