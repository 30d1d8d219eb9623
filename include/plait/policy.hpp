// For programs that place tasks by rules of their own.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string_view>

#include <plait/backend.hpp>

namespace plait {

/// A task whose inputs are ready, and that can run in more than one place.
struct ReadyTask {
  std::string_view name;
  int priority = 0;
  std::size_t bytes = 0;  ///< Of all its data.
};

/// One place that can run a task, with the runtime's predictions in seconds.
struct Candidate {
  Place place;
  double wait = 0;        ///< Until the work that is ahead of the task there has ended.
  double transfer = 0;    ///< To bring its data there.
  double run = 0;         ///< Of its kernel.
  bool measured = false;  ///< Whether `run` comes from history. If not, it is a guess.

  [[nodiscard]] double finish() const { return wait + transfer + run; }
};

/// Returns the index of the candidate to run on. It is called from many threads at once, and must
/// not block. If it throws, the task fails.
using Policy = std::function<std::size_t(const ReadyTask&, std::span<const Candidate>)>;

}  // namespace plait
