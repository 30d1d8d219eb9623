// A node's value as a stream of bytes: its regions one after another, or its packed form.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "data/node.hpp"
#include "mpi/wire.hpp"

namespace plait::detail {

std::size_t stream_size(const Node& node);

void write_stream(const Node& node, std::byte* out);
void read_stream(Node& node, std::span<const std::byte> in);

/// The node's own memory as the stream, or nothing if it is better or has to be staged.
std::vector<Run> runs_of(const Node& node, bool is_receiving);

}  // namespace plait::detail
