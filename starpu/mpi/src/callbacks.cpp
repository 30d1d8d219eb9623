#include "callbacks.hpp"

#include <utility>

namespace plait::starpu::mpi {

Callbacks::~Callbacks() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
  }
  has_work_.notify_one();
  thread_.join();
}

void Callbacks::push(std::function<void()> callback) {
  {
    const std::lock_guard lock(mutex_);
    if (!thread_) thread_ = detail::Thread("plait-mpi-calls", [this] { work(); });
    queue_.push_back(std::move(callback));
    ++pushed_;
  }
  has_work_.notify_one();
}

std::uint64_t Callbacks::drain() {
  std::unique_lock lock(mutex_);
  is_drained_.wait(lock, [&] { return done_ == pushed_; });
  return done_;
}

bool Callbacks::is_own_thread() {
  const std::lock_guard lock(mutex_);
  return thread_.is_caller();
}

void Callbacks::work() {
  std::vector<std::function<void()>> taken;
  for (std::unique_lock lock(mutex_);;) {
    has_work_.wait(lock, [&] { return is_stopping_ || !queue_.empty(); });
    if (queue_.empty()) return;
    taken.swap(queue_);
    const std::uint64_t last = pushed_;
    lock.unlock();
    for (const auto& callback : taken) callback();
    taken.clear();
    lock.lock();
    done_ = last;
    is_drained_.notify_all();
  }
}

}  // namespace plait::starpu::mpi
