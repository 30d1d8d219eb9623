#include "sched/submitter_cpu.hpp"

#include "base/cpu_count.hpp"

namespace plait::detail {
namespace {

// A submitter that takes longer for a chunk is mostly doing something else.
constexpr Duration busy_pace = std::chrono::microseconds(100);
constexpr Duration nap = std::chrono::microseconds(250);

}  // namespace

bool SubmitterCpu::claim() {
  const int cpu = sched_getcpu();
  const int before = cpu_.load(std::memory_order_relaxed);
  if (cpu == before) return false;
  cpu_.store(cpu, std::memory_order_relaxed);
  if (before != none) vacated_.notify();
  return true;
}

void SubmitterCpu::note_chunk() {
  const auto now = Clock::now();
  if (now - last_chunk_.load(std::memory_order_relaxed) < busy_pace) claim();
  last_chunk_.store(now, std::memory_order_relaxed);
}

void SubmitterCpu::resume() {
  last_chunk_.store(Clock::now(), std::memory_order_relaxed);
  // Waking has probably interrupted a worker. It gets to end its task, and then sees the claim.
  if (claim()) give_way();
}

void SubmitterCpu::vacate() {
  if (cpu_.load(std::memory_order_relaxed) == none) return;
  cpu_.store(none, std::memory_order_relaxed);
  vacated_.notify();
}

void SubmitterCpu::move_if_crowded(std::size_t aside) const {
  const std::size_t cpus = count_cpus(allowed_cpus());
  if (cpus < 2 || aside <= workers_ / cpus) return;
  CpuMask own{};
  add_cpu(own, sched_getcpu());
  leave_cpus(own);
}

void SubmitterCpu::stand_aside() {
  move_if_crowded(aside_.fetch_add(1) + 1);
  for (std::uint32_t epoch = vacated_.epoch(); is_here(); epoch = vacated_.epoch()) {
    vacated_.sleep(epoch, nap);
    if (Clock::now() - last_chunk_.load(std::memory_order_relaxed) > busy_pace) vacate();
  }
  aside_.fetch_sub(1);
}

}  // namespace plait::detail
