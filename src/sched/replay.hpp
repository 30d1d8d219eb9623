#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "base/hardware.hpp"
#include "sched/inspection.hpp"
#include "sched/step_graph.hpp"
#include "trace/tracer.hpp"

namespace plait::detail {

/// A segment as CPU workers run it: lanes of steps in a fixed order, with no queue between them.
///
/// Each lane publishes how far it has come, and a step waits until the other lanes that it needs
/// have come far enough. That costs one cache miss per edge between lanes, and no locked
/// instruction. The lanes are planned from the steps' own times, measured now and then.
class Replay {
 public:
  /// `views` has the host views of all tasks, one after the other.
  Replay(std::span<const RecordedTask> tasks, std::vector<void*> views, std::size_t workers,
         const Inspection& inspection);

  /// Starts a launch, and returns its number of lanes. The last launch has ended.
  std::size_t begin();

  /// Runs a lane's steps as far as they are ready. Returns whether it has ended. One worker at a
  /// time has a lane. If a step throws, the launch is over.
  bool advance(std::size_t lane, unsigned worker);

  /// For the lane's worker: how many steps it has run in all launches of this plan.
  [[nodiscard]] std::uint64_t position(std::size_t lane) const {
    return lanes_[lane].position.load(std::memory_order_relaxed);
  }

  /// Before `begin`: the launch is that task, and its steps go into the trace.
  void trace(Tracer& tracer, TaskRef launch);

 private:
  struct Wait {
    const std::atomic<std::uint64_t>* lane;
    std::uint32_t steps;
  };
  struct Item {
    HostEntry run;  ///< Null if it takes the general path.
    void* closure;
    void* const* views;
    std::uint32_t step;
    std::uint32_t waits_end;
  };
  struct Lane {
    alignas(apart) std::atomic<std::uint64_t> position{0};  ///< The launch, then the steps done.
    alignas(apart) std::vector<Item> items;
    std::vector<Wait> waits;
  };

  void plan();
  void run(const Item& item, unsigned worker);
  void run_observed(const Item& item, unsigned worker);

  std::span<const RecordedTask> tasks_;
  std::vector<void*> views_;
  std::vector<std::size_t> first_view_;
  std::size_t workers_;
  Inspection inspection_;
  StepGraph graph_;
  std::vector<float> costs_;
  std::vector<Lane> lanes_;
  std::uint64_t launches_ = 0;
  bool measuring_ = false;
  bool observed_ = false;  ///< Measuring, or traced.
  Tracer* tracer_ = nullptr;
  Tracer::KeptSteps traced_steps_;
  TaskRef launch_ = no_task;
};

}  // namespace plait::detail
