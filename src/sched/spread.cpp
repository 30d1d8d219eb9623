#include "sched/spread.hpp"

#include <sched.h>

#include <algorithm>

#include "base/cpu_count.hpp"

namespace plait::detail {
namespace {

// For a machine so busy that the kernel soon undoes a move.
constexpr Duration time_between_moves = std::chrono::milliseconds(2);

int cpu_of(const Worker& worker) { return worker.cpu.load(std::memory_order_relaxed); }

}  // namespace

bool has_worker(int cpu, std::span<const Worker> workers) {
  return std::ranges::find(workers, cpu, cpu_of) != workers.end();
}

bool has_landed_badly(Worker& self, std::span<const Worker> workers) {
  const int own = sched_getcpu();
  if (own == cpu_of(self)) return false;
  const bool is_taken = has_worker(own, workers);
  self.cpu.store(own, std::memory_order_relaxed);
  return is_taken && Clock::now() >= self.next_move;
}

void move_to_free_cpu(Worker& self, std::span<const Worker> workers) {
  CpuMask taken{};
  for (const Worker& worker : workers)
    if (const int cpu = cpu_of(worker); cpu != Worker::no_cpu) add_cpu(taken, cpu);
  leave_cpus(taken);
  self.cpu.store(sched_getcpu(), std::memory_order_relaxed);
  self.next_move = Clock::now() + time_between_moves;
}

}  // namespace plait::detail
