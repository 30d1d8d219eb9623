#pragma once

#include <span>

#include "sched/worker.hpp"

namespace plait::detail {

/// Whether a worker that is awake last looked for work there.
bool has_worker(int cpu, std::span<const Worker> workers);

/// Notes where the worker is, and returns whether it should move because another is there too.
///
/// A worker that is woken while the submitter is still running often lands beside its waker. The
/// kernel takes milliseconds to part the two, and wakes them in the same places next time.
bool has_landed_badly(Worker& self, std::span<const Worker> workers);

/// Moves it to a CPU that has no worker, if there is one. It is not pinned there.
void move_to_free_cpu(Worker& self, std::span<const Worker> workers);

/// For a worker that is about to sleep.
inline void give_up_cpu(Worker& self) { self.cpu.store(Worker::no_cpu, std::memory_order_relaxed); }

}  // namespace plait::detail
