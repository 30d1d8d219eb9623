#pragma once

#include "data/datum.hpp"

namespace plait::starpu {

/// Gives multiformat data the format of a node, by running a conversion codelet on this thread.
void convert(Datum& data, void* interface, unsigned memory_node);

/// Submits what gives it the CPU's format, if a device may have changed that.
void submit_conversion(Datum& data);

}  // namespace plait::starpu
