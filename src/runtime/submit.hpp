#pragma once

#include <functional>
#include <span>
#include <string>

#include "runtime/batch.hpp"
#include "runtime/partitions.hpp"

namespace plait::detail {

class Segment;

constexpr std::uint8_t bit(Mode mode) {
  return static_cast<std::uint8_t>(1U << static_cast<unsigned>(mode));
}

const TaskOptions& options_of(const Submission& submission);

inline std::string_view name_of(const Submission& submission) {
  const TaskOptions* const options = submission.options;
  return options == nullptr || options->name.empty() ? submission.name : options->name;
}

const std::shared_ptr<const Reducer>& reducer_for(const Node& node);

/// From here on in submission order, a write must precede any read.
void discard_value(Batch& batch, Node& node);

/// Returns why the task can run nowhere, or an empty string. It may start devices, which takes
/// long, so it comes before the submit lock.
std::string check_place(Core& core, const Submission& submission);

void check_handle(const Core& core, Use use, const std::function<std::string()>& who);

/// Whether the task is one for the CPU that asks for nothing but a name.
bool is_plain(const Submission& submission);

/// Whether the node has its value in the host's memory, and keeps all of its accesses in order.
inline bool needs_only_edges(const Node& node) {
  return !node.managed && node.spill == nullptr && !node.turns && node.value == Value::full;
}

/// Whether the handles need nothing but an edge each.
inline bool are_quick(std::span<const Use> uses) {
  for (const auto& [node, mode] : uses)
    if ((node->quick_modes & bit(mode)) == 0 || node->order.is_full()) return false;
  return true;
}

/// Lets later tasks on the node take the quick path, as far as its state allows.
void update_quick_modes(Node& node);

/// A task that the quick path does not take. Making one may start devices, so that comes before the
/// submit lock.
class Admission {
 public:
  Admission(Core& core, const Submission& submission, const Segment* segment = nullptr);

  /// `after` takes the place of that in the task's options.
  TaskRef add(Batch& batch, std::span<const Task> after);

 private:
  const Submission& submission_;
  const Segment* segment_;
  Extras extras_;
  unsigned flags_;
  std::string why_not_;
  bool needs_placing_;
};
Task submit_with_care(Core& core, const Submission& submission, const Segment* segment = nullptr);

/// Checks the uses of a task that is about to be added, and makes its data usable. It may rewrite
/// them. Returns the task's flags. `who` is called only for an error message.
unsigned prepare_uses(Batch& batch, std::span<Use> uses, const std::function<std::string()>& who,
                      Bound bound = Bound::for_host);

}  // namespace plait::detail
