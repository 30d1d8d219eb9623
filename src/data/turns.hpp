// Accesses that are not ordered by submission.
//
// An access that is `out_of_turn` gets no edge from the handle's order and adds none to it; the
// program orders it by other means. It still must not overlap a conflicting access. So from the
// first one on, the node has Turns, and all its tasks go through Exclusion: readers together,
// others alone.
//
// Tasks that were submitted before that have no flag for it. Those that were ready then are
// `ahead`, and out-of-turn tasks wait for them. The others find `Exclusion::is_early` true when
// they become ready: the submitter sets that before it tests their edges, and they read it after.
#pragma once

#include <cstdint>
#include <unordered_set>
#include <vector>

#include "graph/task_node.hpp"

namespace plait::detail {

// Marks on the mode of a Use. The quick path takes none, and submission strips them.
inline constexpr std::uint8_t out_of_turn_mark = 8;
inline constexpr std::uint8_t kept_on_host_mark = 16;

constexpr Mode marked(Mode mode, std::uint8_t mark) {
  return static_cast<Mode>(static_cast<std::uint8_t>(mode) | mark);
}
constexpr bool has_mark(Mode mode, std::uint8_t mark) {
  return (static_cast<std::uint8_t>(mode) & mark) != 0;
}
constexpr Mode plain(Mode mode) {
  return static_cast<Mode>(static_cast<std::uint8_t>(mode) &
                           ~(out_of_turn_mark | kept_on_host_mark));
}

/// Not for reduce or scratch.
constexpr Mode out_of_turn(Mode mode) { return marked(mode, out_of_turn_mark); }
constexpr bool is_out_of_turn(Mode mode) { return has_mark(mode, out_of_turn_mark); }
/// A kernel on a device gets the host's view for this access. Not for reduce or scratch.
constexpr Mode kept_on_host(Mode mode) { return marked(mode, kept_on_host_mark); }

/// What a task with these flags needs in addition if one of its nodes has Turns. Any task may have
/// taken the data to a device in the meantime.
constexpr unsigned flags_for_turns(unsigned flags) {
  const bool needs_no_data = (flags & orders_only) != 0 || (flags & (light | internal)) == light;
  return commutes | takes_turns | (needs_no_data ? 0U : unsigned{coherent});
}

struct Turns {
  struct Ahead {
    TaskRef task;
    bool writes;
  };

  TaskRef since = no_task;  ///< Tasks before this one were submitted without knowing.

  // For the submitting side.
  std::uint64_t stamp = 0;      ///< The last submission that uses the node out of turn.
  std::vector<Ahead> ahead;     ///< These include the runtime's own, such as merges and switches.
  std::vector<TaskRef> strays;  ///< The out-of-turn tasks that may be unfinished.

  // Guarded by Exclusion.
  unsigned readers = 0;
  std::unordered_multiset<const TaskNode*> early_holders;
};

}  // namespace plait::detail
