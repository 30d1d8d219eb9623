#pragma once

#include <pthread.h>

#include <functional>
#include <optional>
#include <utility>

namespace plait::detail {

/// A thread of the runtime. Unlike a std::thread it has a name, it may use all of `program_cpus()`,
/// and it gets a large stack where the limit is "unlimited". It is joined when it goes.
class Thread {
 public:
  Thread() = default;
  /// The name has at most 15 characters. Throws std::system_error.
  Thread(const char* name, std::function<void()> body);
  Thread(Thread&& other) noexcept : id_(std::exchange(other.id_, {})) {}
  Thread& operator=(Thread other) noexcept {
    id_.swap(other.id_);
    return *this;
  }
  ~Thread() { join(); }

  /// Whether it has been started and not joined.
  explicit operator bool() const { return id_.has_value(); }
  [[nodiscard]] bool is_caller() const { return id_ && pthread_equal(*id_, pthread_self()) != 0; }

  /// Whether the caller is a Thread whose body has returned, or has called `exit`.
  [[nodiscard]] static bool caller_is_ending();

  void join() {
    if (id_) pthread_join(*id_, nullptr);
    id_.reset();
  }

 private:
  std::optional<pthread_t> id_;
};

}  // namespace plait::detail
