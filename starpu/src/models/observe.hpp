// How tasks report to profiling, to performance models and to the bound.
#pragma once

#include <starpu.h>

#include <atomic>
#include <cstdint>

namespace plait::starpu {

/// Not zero while profiling is on or a bound is being recorded.
[[gnu::visibility("hidden")]] extern std::atomic<unsigned> watchers;

/// Loads the model at its first use.
bool is_calibrating(starpu_perfmodel& model);

/// Asked at submission. A task that is not observed makes none of the calls below.
inline bool is_observed(const starpu_codelet* cl) {
  return watchers.load(std::memory_order_relaxed) != 0 ||
         (cl != nullptr && cl->model != nullptr && is_calibrating(*cl->model));
}

/// One run of an observed task. All zeros is a valid start.
struct Observation {
  /// At each submission. It may set `profiling_info`, which cleaning the task passes to `free`.
  void submitted(starpu_task& task);
  /// Around the kernel, while `interfaces` is filled in. A device's queue is drained before each.
  void kernel_begins(starpu_task& task, int worker);
  void kernel_ends(starpu_task& task, int worker, unsigned implementation) const;
  void callback_begins(starpu_task& task);
  void callback_ends(starpu_task& task) const;

  double since = 0;
  std::uint64_t in_bound = 0;
};

}  // namespace plait::starpu
