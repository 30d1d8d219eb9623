// Tasks that only some of the CPU workers may run.
//
// A crew is a set of workers with a heap of its own. Whoever gives a crew work sets `summoned` in
// all of its members, under the lock, and then wakes those that sleep. A worker clears the flag
// under the lock when its crews are all empty, and looks at it again after it has joined the
// sleepers. So no worker sleeps while one of its crews has work.
#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "base/spin_lock.hpp"
#include "sched/ready_heap.hpp"
#include "sched/sleep.hpp"
#include "sched/worker.hpp"

namespace plait::detail {

class Crews;

struct Crew {
  const Crews* owner = nullptr;
  /// A bit for each device that must not take its tasks. It counts at submission.
  std::atomic<std::uint32_t> barred_devices{0};
  ReadyHeap ready;
  std::vector<unsigned> members;
};

class Crews {
 public:
  Crews(std::span<Worker> workers, Sleep& sleep)
      : workers_(workers), sleep_(sleep), crews_of_(workers.size()) {}

  /// The one crew with these members, in ascending order.
  Crew& with(const std::vector<unsigned>& members, std::uint32_t barred_devices = 0);

  /// A new crew whose members can change. Its tasks wait while it has none.
  Crew& add();
  void assign(Crew& crew, std::span<const unsigned> members);

  void push(Crew& crew, TaskNode& task);
  /// The most urgent task of a summoned worker's crews, or null.
  TaskNode* pop(Worker& self);

 private:
  Crew& make();
  void enrol(Crew& crew, std::span<const unsigned> members);
  void summon(const Crew& crew);

  std::span<Worker> workers_;
  Sleep& sleep_;
  SpinLock lock_;
  std::list<Crew> all_;
  std::map<std::pair<std::vector<unsigned>, std::uint32_t>, Crew*> fixed_;
  std::vector<std::vector<Crew*>> crews_of_;  ///< By worker.
};

}  // namespace plait::detail
