// Switches between a handle and its parts, as tasks use one or the other.
//
// Parts share their parent's host memory but have device memory of their own, so that a device
// need not hold the whole. A switch is a task that carries the order, the values and any failure
// across: through the host, or within the device that has the values (data/switches.hpp).
#pragma once

#include <cstdint>

#include "runtime/batch.hpp"

namespace plait::detail {

/// Where the data is likely to be used next. Any use is right after a switch for either.
enum class Bound : std::uint8_t { for_host, for_device };

/// How far the node can be used without a switch.
Level usable_level(const Node& node);

/// How much of the node is written, whichever partitions are open.
Value value_of(const Node& node);

/// Adds the switches that make the node usable at this level.
void make_usable(Batch& batch, Node& node, Level level, Bound bound = Bound::for_host);

/// Throws unless the parts lie within their parent, and apart from each other.
void check_cut(const Partition& partition);

/// Whether the parts, which passed that check, cover less than their parent.
bool leaves_gaps(const Partition& partition);

/// Hands the parts' values back to the parent.
void close(Batch& batch, Partition& partition, Bound bound = Bound::for_host);

}  // namespace plait::detail
