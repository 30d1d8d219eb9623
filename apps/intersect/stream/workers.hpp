// What the stages of one run share: the runtime, memory for blocks, and the progress bar.
#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <plait/plait.hpp>

#include "common/lazy_runtime.hpp"
#include "common/progress.hpp"

namespace plait::intersect {

/// Memory without a value. It must not outlive the Workers that it came from.
using Buffer = std::shared_ptr<void>;

template <class T>
T* start_of(const Buffer& buffer) {
  return static_cast<T*>(buffer.get());
}

class Workers {
 public:
  /// Buffers are reused, since a fresh page costs more than parsing it. Tasks may call this.
  Buffer buffer(std::size_t bytes);

  Runtime& runtime() { return runtime_.get(); }

  std::optional<tool::Progress> progress;

 private:
  using Memory = std::unique_ptr<std::byte[]>;

  std::mutex mutex_;
  std::array<std::vector<Memory>, 64> unused_;  ///< By the logarithm of their size.
  tool::LazyRuntime runtime_;
};

/// Jobs that run as tasks, while the thread that submits them takes their results in order.
/// A job's exception comes in its turn, so the error that is reported does not depend on timing.
template <class Result>
class Ahead {
 public:
  /// `sharers` queues are to keep the workers busy together, each with at most `most` jobs.
  Ahead(Workers& workers, std::string_view name, std::size_t sharers = 1, std::size_t most = 32)
      : workers_(workers), name_(name), sharers_(sharers), most_(most) {}
  Ahead(const Ahead&) = delete;
  Ahead& operator=(const Ahead&) = delete;
  ~Ahead() {
    for (const Slot& slot : slots_) wait(slot);
  }

  [[nodiscard]] bool empty() const { return slots_.empty(); }
  [[nodiscard]] bool full() const {
    return slots_.size() >= std::min(most_, 2 + 3 * seen_workers_ / sharers_);
  }

  /// A job on few `bytes` is not worth a task, and runs at once.
  void push(std::size_t bytes, std::function<Result()> job) {
    Slot& slot = slots_.emplace_back();
    slot.job = std::move(job);
    if (bytes < 32 << 10) return slot.run();
    seen_workers_ = workers_.runtime().cpu_workers();
    slot.task = workers_.runtime().submit({.name = name_}, [&slot] { slot.run(); });
  }

  Result pop() {
    wait(slots_.front());
    Slot slot = std::move(slots_.front());
    slots_.pop_front();
    if (slot.error) std::rethrow_exception(slot.error);
    return std::move(slot.result);
  }

 private:
  struct Slot {
    void run() try { result = std::exchange(job, nullptr)(); } catch (...) {
      error = std::current_exception();
    }

    std::function<Result()> job;
    Result result{};
    std::exception_ptr error;
    std::optional<Task> task;
  };

  void wait(const Slot& slot) {
    if (slot.task) workers_.runtime().wait(*slot.task);
  }

  Workers& workers_;
  std::string_view name_;
  std::size_t sharers_;
  std::size_t most_;
  std::size_t seen_workers_ = 0;
  std::deque<Slot> slots_;
};

}  // namespace plait::intersect
