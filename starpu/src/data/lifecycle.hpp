// What starpu_init and starpu_shutdown do for memory nodes and data.
#pragma once

#include <starpu.h>

#include <plait/backend.hpp>

namespace plait::starpu {

/// Once the runtime exists. It makes main memory node 0.
void start_data();

/// Returns the node of a device that has been started. `place` names its back end and index.
unsigned add_memory_node(starpu_node_kind kind, int devid, const Place& place);

/// Once all devices have their nodes. It adds the disk that STARPU_DISK_SWAP names.
void finish_memory_nodes();

/// After the last task and before the runtime goes. It releases what is still acquired, and
/// leaves the buffers of handles that are still registered alone.
void stop_data();

}  // namespace plait::starpu
