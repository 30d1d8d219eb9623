#pragma once

#include <span>

#include "runtime/submit.hpp"

namespace plait::detail {

/// Adds a task that runs on this rank's host, with these uses, which may be rewritten. `who` names
/// it if they are refused.
template <class Who>
TaskNode& add_local(Batch& batch, TaskSpec spec, std::span<Use> uses, Who who) {
  spec.uses = uses;
  if (are_quick(uses)) return batch.add_raw(spec);
  spec.flags |= prepare_uses(batch, uses, who);
  TaskNode& task = batch.add(spec);
  for (const Use& use : uses) update_quick_modes(*use.node);
  return task;
}

}  // namespace plait::detail
