#pragma once

#include <functional>
#include <span>
#include <string>

#include "runtime/batch.hpp"

namespace plait::detail {

class Segment;

const TaskOptions& options_of(const Submission& submission);

/// Returns why the task can run nowhere, or an empty string. It may start devices, which takes
/// long, so it comes before the submit lock.
std::string check_place(Core& core, const Submission& submission);

void check_handle(const Core& core, Use use, const std::function<std::string()>& who);

/// The way of every task that the quick path does not take.
Task submit_with_care(Core& core, const Submission& submission, const Segment* segment = nullptr);

/// Checks the uses of a task that is about to be added, and makes its data usable. It may rewrite
/// them. Returns the task's flags. `who` is called only for an error message.
unsigned prepare_uses(Batch& batch, std::span<Use> uses, const std::function<std::string()>& who);

}  // namespace plait::detail
