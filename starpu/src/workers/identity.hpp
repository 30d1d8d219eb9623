#pragma once

#include <utility>

namespace plait::starpu {

/// The id of the worker that this thread stands for. At -1, a CPU worker stands for itself.
[[gnu::visibility("hidden")]] extern constinit thread_local int acting_worker;

class ActingAs {
 public:
  explicit ActingAs(int worker) : before_(std::exchange(acting_worker, worker)) {}
  ActingAs(const ActingAs&) = delete;
  ActingAs& operator=(const ActingAs&) = delete;
  ~ActingAs() { acting_worker = before_; }

 private:
  int before_;
};

}  // namespace plait::starpu
