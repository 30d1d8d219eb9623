// Tasks that many workers run together: data-parallel ones, and replayed segments.
//
// Such a task becomes a job with lanes. Worker w takes lane w first, so the same data goes to the
// same cache each time; then it takes what others have left. Whoever ends the last lane ends the
// task, and no worker waits for that.
//
// Jobs are reused and never freed. A worker reads nothing of a job but its ticket until it has
// claimed a lane for that ticket's epoch. A claim fails if the job has moved on, and while it
// lasts the job cannot end. Claims need no reset, so posting a job touches no lane.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "base/hardware.hpp"
#include "graph/task_node.hpp"

namespace plait::detail {

class Executor;
class Replay;
struct Lane;
struct Worker;

class Team {
 public:
  Team(Executor& executor, std::size_t workers);

  /// Runs or starts a task whose prologue is done. It ends through `Executor::conclude`.
  void lead(TaskNode& task, Lane& lane);

  /// For a worker that has found an invitation.
  void help(Lane& lane);

 private:
  struct Claim {
    alignas(apart) std::atomic<std::uint64_t> word{0};  ///< The epoch, then the state.
  };
  struct Job {
    /// The epoch, the number of lanes (0 once it has ended), and whether lanes can block.
    alignas(apart) std::atomic<std::uint64_t> ticket{0};
    TaskNode* task = nullptr;
    Replay* replay = nullptr;
    std::size_t items = 0;
    std::atomic<bool> failed{false};
    std::atomic<bool> deserted{false};  ///< A worker has left a blocked lane behind.
    std::unique_ptr<Claim[]> claims;
    alignas(apart) std::atomic<std::size_t> lanes_left{0};
    Clock::time_point start;
    alignas(apart) std::atomic<std::size_t> crew{0};  ///< Counted only where lanes can block.
  };
  class Ticket;

  [[nodiscard]] std::size_t lanes_for(const TaskType& type, std::size_t items) const;
  void run_alone(TaskNode& task, Replay* replay, std::size_t items, Lane& lane);
  void run_slice(const TaskNode& task, std::size_t first, std::size_t last, unsigned worker,
                 bool timed);
  Job* take_job();
  void serve(Job& job, Lane& lane);
  void serve_range(Job& job, Ticket ticket, Lane& lane);
  void serve_replay(Job& job, Ticket ticket, Lane& lane);
  bool follow(Job& job, std::size_t index, unsigned worker, bool& moved);
  void fail(Job& job);
  bool count_off(Job& job, std::size_t lanes, Lane& lane);

  Executor& executor_;
  std::size_t workers_;
  std::vector<Job> jobs_;
  alignas(apart) std::atomic<std::uint64_t> taken_{0};  ///< A bit for each job in use.
};

}  // namespace plait::detail
