#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "graph/task_node.hpp"

namespace plait::detail {

inline bool is_exclusive(Mode mode) { return mode == Mode::write || mode == Mode::update; }

/// Collects the edges of a new task, less those that are known to be met.
struct EdgeWriter {
  TaskRef* end;
  TaskRef horizon;
  TaskRef self;

  void add(TaskRef edge) {
    *end = edge;
    end += static_cast<int>(edge >= horizon && edge != self);
  }
};

/// The latest accesses to one handle, from which the next one's edges follow: the last exclusive
/// task, and the group of readers, commuters or reducers since then. Submitting side only.
class AccessOrder {
 public:
  static constexpr std::uint8_t capacity = 12;

  /// Whether `add` can take this mode. If not, the group must first be joined into one task.
  [[nodiscard]] bool admits(Mode mode) const {
    return is_exclusive(mode) || count_ == 0 || (mode == group_ && count_ < capacity);
  }
  [[nodiscard]] bool is_group(Mode mode) const { return count_ != 0 && group_ == mode; }
  [[nodiscard]] Mode group_mode() const { return group_; }
  [[nodiscard]] bool is_full() const { return count_ == capacity; }
  [[nodiscard]] std::span<const TaskRef> group() const { return {members_.data(), count_}; }
  [[nodiscard]] TaskRef writer() const { return writer_; }

  /// At most this many edges come from the next `add`.
  [[nodiscard]] std::size_t most_edges() const { return std::size_t{count_} + 1; }

  void add(Mode mode, EdgeWriter& edges) {
    if (is_exclusive(mode)) {
      // The members come after the writer, so they stand for it.
      if (count_ == 0) edges.add(writer_);
      for (const TaskRef member : group()) edges.add(member);
      writer_ = edges.self;
      count_ = 0;
    } else {
      edges.add(writer_);
      group_ = mode;
      if (count_ == 0 || members_[count_ - 1] != edges.self) members_[count_++] = edges.self;
    }
  }

  /// Forgets members below the horizon. One stays, to keep the group open.
  void prune(TaskRef horizon) {
    auto* const end = members_.begin() + count_;
    if (count_ == 0 || members_[0] >= horizon) return;
    auto* const kept = std::lower_bound(members_.begin(), end - 1, horizon);
    count_ = static_cast<std::uint8_t>(std::move(kept, end, members_.begin()) - members_.begin());
  }

  /// Replaces the group by `join`, a task that comes after all of its members. A group of the
  /// same mode goes on beside the join; any other starts after it.
  void collapse(TaskRef join, Mode next) {
    if (next == group_) {
      members_[0] = join;
      count_ = 1;
    } else {
      writer_ = join;
      count_ = 0;
    }
  }

 private:
  std::uint8_t count_ = 0;
  Mode group_ = Mode::read;
  TaskRef writer_ = no_task;
  std::array<TaskRef, capacity> members_{};
};

}  // namespace plait::detail
