#pragma once

#include "data/datum.hpp"

namespace plait::starpu {

/// Starts to bring the value to a node, in its turn among the tasks. Returns -ENOTSUP if the
/// node cannot keep a copy of this handle.
int fetch(const char* call, Datum& data, unsigned node, bool waits);

/// Fetches it to the nodes of its write-through mask.
void write_through(Datum& data);
/// For a release, which may come while another thread waits to unregister the handle. Either that
/// wait covers the write-through, or there is none.
void write_through_unless_ending(Datum& data);
void mark_as_ending(Datum& data);

}  // namespace plait::starpu
