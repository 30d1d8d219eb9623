// Every StarPU interface as one layout of the core.
#pragma once

#include "data/datum.hpp"
#include "data/nodes.hpp"

namespace plait::starpu {

extern const detail::ErasedLayout layout;

/// The interface for a view in main memory: that of a handle's own node, or of a private copy.
void* host_interface_of(const void* view);

/// The interface for a view on a device, which is one of the node `copy`.
void* device_interface_of(const void* view, const detail::Node& copy, unsigned memory_node);

/// Whether the core cannot copy it to a device, so that each launch there does.
bool is_staged(const Datum& data);

void forget_built(Datum& data);

}  // namespace plait::starpu
