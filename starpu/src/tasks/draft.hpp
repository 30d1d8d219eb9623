#pragma once

#include <starpu.h>

#include <cstdarg>
#include <span>

#include "base/small_list.hpp"
#include "tasks/closure.hpp"

namespace plait::starpu {

/// What an argument list of starpu_task_insert says. It can be submitted, built or dropped, once.
/// Dropping it leaves the pointers that the task would have freed to the program.
class Draft {
 public:
  /// If there is a task `into`, that is the one to be built.
  Draft(const char* call, starpu_codelet* cl, va_list& list, starpu_task* into = nullptr);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (task_ != nullptr) [[unlikely]]
      drop();
  }

  /// With the modes as they were given. A handle may be replaced.
  [[nodiscard]] std::span<starpu_data_descr> accesses() { return accesses_.all(); }

  int submit();
  /// Returns null if the arguments contradict each other.
  starpu_task* build();

  int priority = 0;
  Origin origin;
  // For MPI.
  int node = -1;
  starpu_data_handle_t node_of = nullptr;
  int node_policy = -1;

 private:
  starpu_task& task();
  void add_value(const void* value, std::size_t size);
  void add_array(starpu_data_handle_t* handles, int count);
  void read_rare(int keyword, va_list& list);
  void read_defaults(const starpu_task& task);
  void check_count() {
    const int wanted = closure_.cl != nullptr ? closure_.cl->nbuffers : 0;
    if (wanted >= 0 && accesses().size() != static_cast<std::size_t>(wanted)) [[unlikely]]
      refuse_count();
  }
  [[noreturn]] void refuse_count();
  [[nodiscard]] bool needs_task() const;
  int submit_task();
  void drop();

  const char* call_;
  starpu_task* task_;  ///< Made by the first keyword that a closure cannot hold.
  bool owns_task_;
  int value_count_ = 0;
  std::size_t value_bytes_ = sizeof(int);
  std::span<starpu_task*> after_;
  std::span<starpu_task*> ends_after_;
  SmallList<starpu_data_descr> accesses_;
  FullClosure closure_;
};

}  // namespace plait::starpu
