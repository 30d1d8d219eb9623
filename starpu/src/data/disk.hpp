#pragma once

#include <starpu.h>

#include <cstdint>

namespace plait::starpu {

/// For an interface that can only be packed: all of an object on a disk node. What is read comes
/// from starpu_malloc_on_node_flags.
void* read_whole(unsigned node, void* object, std::size_t& bytes);
void write_whole(unsigned node, void* object, void* memory, std::size_t bytes);

}  // namespace plait::starpu
