#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "runtime/recorder.hpp"

namespace plait::detail {

/// The submitting side of the lineup (graph/lineup.hpp).
///
/// While tasks are so short that one worker runs them all, it may as well run them in order. So
/// plain tasks are only written down then: they get no edges, leave no mark in their handles'
/// orders, and their slots go on saying "done". Whoever takes the submit lock for anything else
/// closes the lineup, which makes ordinary tasks of those that have not ended.
class Express {
 public:
  /// `submissions` counts the program's tasks, under the lock.
  Express(Executor& executor, const std::uint32_t& submissions);

  /// Under the bare lock: whether the next plain task is to be lined up. If not, the lineup is
  /// closed.
  bool takes_next(std::size_t use_count) {
    const bool fits = use_count <= std::numeric_limits<decltype(LinedUp::use_count)>::max();
    if (!executor_.submit_lock.is_behind)
      return executor_.cpu.sleep.solo() != nullptr && --closed_for_ < 0 && fits && open();
    if (fits && executor_.cpu.lineup.has_room()) [[likely]]
      return true;
    close();
    return false;
  }

  static TaskRef add(Executor& executor, const TaskSpec& spec) {
    TaskPool& pool = executor.pool;
    // There is room for one edge. A task that turns out to need more gets a join.
    const auto [closure, edges] = write_payload(pool, spec, sizeof(LinedUp), 1);
    const std::uint32_t index = pool.next_index();
    auto* const entry = ::new (closure - sizeof(LinedUp))
        LinedUp{spec.type, index, spec.flags, static_cast<std::uint16_t>(spec.uses.size()),
                name_size_of(spec)};
    pool.commit(edges + 1);
    executor.progress.count_submitted();
    executor.cpu.lineup.push(*entry);
    return {pool.generation(), index, Phase::done};
  }

 private:
  [[gnu::noinline]] bool open();
  [[gnu::noinline]] void close() noexcept;
  void infer_edges(TaskNode& task, bool is_running);
  void queue(TaskNode& task);

  Executor& executor_;
  const std::uint32_t& submissions_;
  std::int64_t closed_for_ = 0;  ///< Submissions until the next try,
  std::int64_t penalty_ = 0;     ///< and how many that was the last time.
  std::vector<TaskRef> edges_;
};

}  // namespace plait::detail
