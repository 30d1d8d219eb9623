#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <plait/runtime.hpp>

namespace plait::detail {

class Core;
class Segment;

/// What a Recording is.
struct Program {
  struct Entry {
    std::shared_ptr<Segment> segment;
    std::string name;
    TaskOptions options;
    std::vector<std::size_t> after;  ///< Earlier entries.
  };

  std::uint64_t runtime = 0;
  /// Declared before the entries, so that closures go first.
  std::vector<Handle> handles;
  std::vector<Entry> entries;
};

/// The type of a task that stands for a launch, and comes after each of its segments.
inline constexpr TaskType launch_end;

/// If the calling thread is recording for this core, keeps the task and returns its name there.
std::optional<Task> try_to_record(Core& core, const Submission& submission);

/// Whether the calling thread has recorded a reduction into the node or a part of it.
bool is_reduced_in_recording(const Node& node);

/// Throws if the calling thread is recording for this core, or the caller is another copy of Plait.
void require_callable(const Core& core, const char* call);

}  // namespace plait::detail
