#pragma once

#include <atomic>
#include <cstdint>

#include "base/signal.hpp"
#include "base/steal_queue.hpp"
#include "graph/lineup.hpp"
#include "graph/task_node.hpp"
#include "sched/grain_meter.hpp"

namespace plait::detail {

struct Worker {
  static constexpr std::uint64_t queue_size = 1024;
  static constexpr int no_cpu = -1;

  /// Tasks that are ready, and new ones whose edges are yet to be tested.
  StealQueue<TaskNode, queue_size> queue;

  /// Tasks that this worker has ended. Others sum these up to learn when all is done.
  alignas(apart) std::atomic<std::uint64_t> finished{0};

  alignas(apart) Signal alarm;
  std::atomic<bool> summoned{false};  ///< One of its crews may have work.

  alignas(apart) std::atomic<int> cpu{no_cpu};  ///< Where it last looked for work, while awake.

  // The worker's own.
  alignas(apart) unsigned id = 0;
  bool solo = false;  ///< As far as it knows; the watchdog may have ended it.
  bool was_in_team = false;
  bool saw_traffic = false;  ///< The poller made progress, so spinning starts anew.
  std::uint64_t invitations_seen = 0;
  Clock::time_point next_move;
  TaskNode* running = nullptr;
  Stretch lined_up;            ///< What it has seen of the lineup.
  bool runs_lined_up = false;  ///< As far as it knows, `running` is not an ordinary task.
  GrainMeter meter;
};

}  // namespace plait::detail
