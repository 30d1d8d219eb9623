#pragma once

#include <functional>
#include <span>
#include <string>

#include "runtime/batch.hpp"

namespace plait::detail {

/// Checks the uses of a task that is about to be added, and makes its data usable. It may rewrite
/// them. Returns the task's flags. `who` is called only for an error message.
unsigned prepare_uses(Batch& batch, std::span<Use> uses, const std::function<std::string()>& who);

}  // namespace plait::detail
