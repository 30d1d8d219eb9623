#pragma once

#include <span>

#include "sched/worker.hpp"

namespace plait::detail {

/// Moves a worker off a CPU that another has, if some CPU has none. It is not pinned there.
///
/// A worker that is woken while the submitter is still running often lands beside its waker. The
/// kernel takes milliseconds to part the two, and wakes them in the same places next time.
void spread(Worker& self, std::span<const Worker> workers);

/// For a worker that is about to sleep.
inline void give_up_cpu(Worker& self) { self.cpu.store(Worker::no_cpu, std::memory_order_relaxed); }

}  // namespace plait::detail
