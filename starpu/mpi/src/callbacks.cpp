#include "callbacks.hpp"

#include <pthread.h>

#include <utility>

namespace plait::starpu::mpi {

Callbacks::~Callbacks() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
  }
  has_work_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Callbacks::push(std::function<void()> callback) {
  {
    const std::lock_guard lock(mutex_);
    if (!thread_.joinable()) thread_ = std::thread([this] { work(); });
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
  return thread_.get_id() == std::this_thread::get_id();
}

void Callbacks::work() {
  pthread_setname_np(pthread_self(), "plait-mpi-calls");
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
