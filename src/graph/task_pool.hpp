#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>

#include "base/hardware.hpp"
#include "graph/task_node.hpp"

namespace plait::detail {

/// Hands out tasks in submission order, from chunks that come back whole.
///
/// The submitting side, under its lock, fills one chunk at a time and gives each filling a new
/// generation. Threads that finish tasks count them off their chunk; the last count returns it.
/// Slots stay slots for the life of the pool, so a stale reference can always be followed: it
/// finds another generation, which means that its task is long done.
class TaskPool {
 public:
  static constexpr std::uint32_t chunk_size = TaskSlots::count;

  TaskPool();

  [[nodiscard]] TaskNode& at(std::uint32_t index) const {
    return table_[index / chunk_size]->tasks[index % chunk_size];
  }

  /// Counts off `count` finished tasks of a chunk. Returns whether the chunk came back.
  bool retire(std::uint32_t chunk, std::uint32_t count);

  /// The filled chunks that have not come back.
  [[nodiscard]] std::size_t chunks_out() const { return chunks_out_.load(); }

  // The rest is for the submitting side.

  /// Whether the next task fits the open chunk, with a payload of `bytes`.
  [[nodiscard]] bool fits(std::size_t bytes) const {
    return used_ != chunk_size && bytes <= static_cast<std::size_t>(payload_end_ - payload_);
  }
  [[gnu::noinline]] void open_chunk(std::size_t bytes);

  [[nodiscard]] std::uint32_t next_index() const { return first_index_ + used_; }
  [[nodiscard]] TaskNode& next_slot() const { return open_->tasks[used_]; }
  /// Like `origin_of`, without reading the slot.
  [[nodiscard]] Origin& next_origin() const { return open_->origins[used_]; }
  [[nodiscard]] std::byte* next_payload() const { return payload_; }
  [[nodiscard]] std::uint64_t generation() const { return generation_; }

  [[nodiscard]] std::uint64_t generation_of(const TaskNode& unfinished) const {
    return table_[unfinished.index / chunk_size]->generation;
  }

  /// Above every reference so far, and not above any to come.
  [[nodiscard]] TaskRef next_ref() const {
    return used_ == chunk_size ? TaskRef(generation_ + 1, 0, Phase::pending)
                               : TaskRef(generation_, next_index(), Phase::pending);
  }

  /// Takes the next slot, and the payload up to `end`.
  void commit(void* end) {
    ++used_;
    payload_ = static_cast<std::byte*>(end);
    // Workers had these lines last. Asking early keeps the wait for them out of the next lock.
    prefetch_for_write(payload_ + 512);
    prefetch_for_write(payload_ + 576);
  }

  /// Every reference below this is to a finished task, which is known without touching it.
  [[nodiscard]] TaskRef horizon() const { return horizon_; }
  /// When every task so far is done. Groups of readers then need no join.
  void raise_horizon() { horizon_ = next_ref(); }

  /// Visits the tasks that may be unfinished, in submission order, until `visit` returns false.
  template <class Visit>
  void for_each_recent(Visit visit) const {
    for (const Chunk& chunk : live_)
      for (const TaskNode& task : chunk.tasks)
        if (task.ref().generation() == chunk.generation && !visit(task)) return;
  }

 private:
  struct Chunk : TaskSlots {
    /// Unfinished or unused slots, and one more while the chunk is open.
    alignas(apart) std::atomic<std::uint32_t> remaining{0};
    Chunk* next_returned = nullptr;
    std::uint64_t generation = 0;
    std::unique_ptr<std::byte[]> payload;
    std::size_t payload_size = 0;
    std::list<Chunk>::iterator position;
  };

  void reclaim();
  void add_chunk();

  std::unique_ptr<Chunk*[]> table_;

  alignas(apart) std::atomic<Chunk*> returned_{nullptr};
  std::atomic<std::size_t> chunks_out_{0};

  alignas(apart) TaskSlots* open_ = nullptr;
  std::uint32_t first_index_ = 0;
  std::uint32_t used_ = chunk_size;
  std::byte* payload_ = nullptr;
  std::byte* payload_end_ = nullptr;
  std::uint64_t generation_ = 0;
  TaskRef horizon_{1, 0, Phase::pending};
  std::list<Chunk> live_;  ///< Oldest first; the last is open.
  std::list<Chunk> spare_;
};

}  // namespace plait::detail
