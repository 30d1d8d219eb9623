#include "sched/io_pool.hpp"

#include <system_error>
#include <utility>

namespace plait::detail {

void IoPool::push(TaskNode& task) {
  const std::lock_guard lock(mutex_);
  try {
    if (unfinished_ >= threads_.size() && threads_.size() < most_threads)
      threads_.emplace_back("plait-io", [this] { work(); });
  } catch (const std::system_error&) {
    if (threads_.empty()) throw;
  }
  ++unfinished_;
  ready_.push(task);
  wake_.notify_one();
}

void IoPool::work() {
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    if (TaskNode* task = ready_.pop()) {
      lock.unlock();
      run_(*task);
      lock.lock();
      --unfinished_;
    } else {
      wake_.wait(lock);
    }
  }
}

void IoPool::stop() {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  auto threads = std::exchange(threads_, {});
  lock.unlock();
  wake_.notify_all();
  threads.clear();
}

}  // namespace plait::detail
