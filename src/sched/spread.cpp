#include "sched/spread.hpp"

#include <sched.h>

#include <algorithm>

#include "base/cpu_count.hpp"

namespace plait::detail {
namespace {

// For a machine so busy that the kernel soon undoes a move.
constexpr Duration time_between_moves = std::chrono::milliseconds(2);

}  // namespace

void spread(Worker& self, std::span<const Worker> workers) {
  const auto cpu_of = [](const Worker& worker) {
    return worker.cpu.load(std::memory_order_relaxed);
  };
  const int own = sched_getcpu();
  if (own == cpu_of(self)) return;
  if (std::ranges::count(workers, own, cpu_of) != 0 && Clock::now() >= self.next_move) {
    self.next_move = Clock::now() + time_between_moves;
    CpuMask taken{};
    for (const Worker& worker : workers)
      if (const int cpu = cpu_of(worker); cpu != Worker::no_cpu && &worker != &self)
        add_cpu(taken, cpu);
    leave_cpus(taken);
  }
  self.cpu.store(sched_getcpu(), std::memory_order_relaxed);
}

}  // namespace plait::detail
