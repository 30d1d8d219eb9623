#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sched/step_graph.hpp"

namespace plait::detail {

/// For each lane, the steps that one worker runs in order. The orders agree with one topological
/// order of the graph, so some lane can always go on.
using Lanes = std::vector<std::vector<std::uint32_t>>;

/// Schedules the steps, longest remaining path first, given what each takes in nanoseconds.
/// It returns a single lane if more would not pay for their hand-overs.
Lanes plan_lanes(const StepGraph& graph, std::span<const float> costs, std::size_t workers);

}  // namespace plait::detail
