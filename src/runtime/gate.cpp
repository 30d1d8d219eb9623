#include "runtime/gate.hpp"

#include <mutex>

#include "runtime/core.hpp"
#include "runtime/recorder.hpp"

namespace plait::detail {

Gate::Gate(Core& core) : core_(&core) {
  static constexpr TaskType nothing;
  Executor& executor = core.executor;
  {
    const std::lock_guard lock(core.submit_lock);
    node_ = &record(executor, {.type = &nothing, .flags = light | internal}, 0);
    ref_ = node_->ref();
    ++executor.closed_gates;
    executor.progress.count_finished(1);
  }
  executor.progress.report();
}

Task Gate::task() const { return {ref_.bits(), core_->id}; }

void Gate::open() const { core_->executor.open_gate(*node_); }

}  // namespace plait::detail
