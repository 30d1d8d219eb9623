// Handles for a layer that has rules of its own.
#pragma once

#include "runtime/batch.hpp"

namespace plait::detail {

/// A handle over memory that the caller looks after. It may overlap others, no wait writes it
/// back, and dropping it never blocks.
Handle adopt_unchecked(Core& core, const ErasedLayout& layout, const void* view, bool has_value);

/// Like `share`, for a node to which no handle may refer yet. Submitting side only.
Handle refer_to(Node& node);

/// The task ends when the value has arrived on the device.
Task prefetch(Node& node, const Place& device);

/// Closes the cuts to which no handle refers, and frees them after their tasks. Returns the parts
/// that have none, for the caller to free after the batch.
[[nodiscard]] std::vector<std::unique_ptr<Node>> drop_unused_partitions(Batch& batch, Node& parent);

}  // namespace plait::detail
