#include "sched/crews.hpp"

#include <mutex>

namespace plait::detail {

Crew& Crews::make() {
  Crew& crew = all_.emplace_back();
  crew.owner = this;
  return crew;
}

void Crews::enrol(Crew& crew, std::span<const unsigned> members) {
  for (const unsigned worker : crew.members) std::erase(crews_of_[worker], &crew);
  crew.members.assign(members.begin(), members.end());
  for (const unsigned worker : members) crews_of_[worker].push_back(&crew);
}

void Crews::summon(const Crew& crew) {
  for (const unsigned worker : crew.members)
    workers_[worker].summoned.store(true, std::memory_order_relaxed);
}

Crew& Crews::with(const std::vector<unsigned>& members, std::uint32_t barred_devices) {
  auto key = std::pair(members, barred_devices);
  const std::lock_guard lock(lock_);
  Crew*& crew = fixed_[std::move(key)];
  if (crew == nullptr) {
    crew = &make();
    crew->barred_devices = barred_devices;
    enrol(*crew, members);
  }
  return *crew;
}

Crew& Crews::add() {
  const std::lock_guard lock(lock_);
  return make();
}

void Crews::assign(Crew& crew, std::span<const unsigned> members) {
  {
    const std::lock_guard lock(lock_);
    enrol(crew, members);
    if (crew.ready.top() == ReadyHeap::Top::none) return;
    summon(crew);
  }
  sleep_.wake_summoned();
}

void Crews::push(Crew& crew, TaskNode& task) {
  {
    const std::lock_guard lock(lock_);
    const bool was_busy = crew.ready.top() != ReadyHeap::Top::none;
    crew.ready.push(task);
    if (was_busy) return;
    summon(crew);
  }
  sleep_.wake_summoned();
}

TaskNode* Crews::pop(Worker& self) {
  TaskNode* task = nullptr;
  {
    const std::lock_guard lock(lock_);
    Crew* best = nullptr;
    for (Crew* crew : crews_of_[self.id])
      if (crew->ready.top() != ReadyHeap::Top::none &&
          (best == nullptr || crew->ready.goes_before(best->ready)))
        best = crew;
    if (best == nullptr) {
      self.summoned.store(false, std::memory_order_relaxed);
      return nullptr;
    }
    task = best->ready.pop();
  }
  // This worker may have been the watchdog of another that works alone.
  if (const Worker* alone = sleep_.solo(); alone != nullptr && alone != &self)
    sleep_.end_solo(*alone);
  return task;
}

}  // namespace plait::detail
