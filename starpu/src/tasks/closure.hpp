// A task as the core carries it.
//
// An inserted task that asks for little is only this: it has no starpu_task and no Job, and takes
// no allocation. Both are made if its kernel asks for them.
#pragma once

#include <starpu.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/small_list.hpp"
#include "graph/task_node.hpp"

namespace plait::starpu {

struct Job;

inline Origin origin_at(const char* file, int line) {
  return {file, static_cast<std::uint32_t>(line)};
}

struct Closure {
  Job* job = nullptr;
  std::uint32_t buffer_count = 0;
  bool needs_care = false;  ///< See data/access.hpp.
  bool has_begun = false;

  // These count while there is no job.
  bool has_values = false;  ///< The argument is packed values, which follow the closure.
  bool frees_argument = false;
  starpu_codelet* cl = nullptr;
  void* argument = nullptr;
  std::size_t argument_size = 0;
  const char* name = nullptr;
  double flops = 0;
  starpu_tag_t label = 0;

  [[nodiscard]] void* kernel_argument() { return has_values ? this + 1 : argument; }
};

/// Closures have room for one of these numbers of bytes of values.
inline constexpr std::array<std::size_t, 11> value_rooms{0,    32,   96,   256,   576,  1088,
                                                         2112, 4160, 8256, 16448, 32832};

/// A closure on its way into the core.
struct FullClosure : Closure {
  struct Value {
    const void* data;
    std::size_t size;
  };

  FullClosure() {}  // NOLINT(modernize-use-equals-default): leaves the values as they are

  /// Writes all values in packed form.
  void pack_into(char* room) const;

  char values[256];  ///< Packed, as far as they fit.
  std::size_t packed_bytes = sizeof(int);
  SmallList<Value> further;  ///< The others, which are still where the program has them.
};

inline Closure& closure_of(const detail::TaskNode& task) {
  return *static_cast<Closure*>(task.closure());
}

/// By room for values, with one more row for closures that have a job from the start; then by the
/// kinds of workers, as the bits of `where` shifted down. No kind means no kernel.
using TaskTypes = std::array<std::array<detail::TaskType, 8>, value_rooms.size() + 1>;
[[gnu::visibility("hidden")]] extern const TaskTypes task_types;

inline const detail::TaskType& type_for(const Closure& closure, unsigned where) {
  std::size_t row = closure.job != nullptr ? value_rooms.size() : 0;
  if (closure.has_values)
    while (value_rooms[row] < closure.argument_size) ++row;
  return task_types[row][where >> 1];
}

}  // namespace plait::starpu
