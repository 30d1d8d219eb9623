// The operations that Plait's own interfaces share.
#pragma once

#include <starpu.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string>

#include "base/misuse.hpp"

namespace plait::starpu {

/// A handle's interface in main memory, after a check of its kind.
void* host_interface(const char* call, starpu_data_handle_t handle, starpu_data_interface_id id);
/// The same on the node of the calling thread.
void* local_interface(const char* call, starpu_data_handle_t handle, starpu_data_interface_id id);

/// `Kind` has `pack` and `peek`, which take an interface, its node, a buffer there and its size.
/// The other operations on buffers, and `display`, follow from those and from `describe`.
template <class Kind>
constexpr starpu_data_interface_ops operations_of(starpu_data_interface_id id, std::size_t size,
                                                  const char* name) {
  starpu_data_interface_ops ops{};
  ops.interfaceid = id;
  ops.interface_size = size;
  ops.name = const_cast<char*>(name);
  ops.register_data_handle = Kind::enrol;
  ops.allocate_data_on_node = Kind::allocate;
  ops.free_data_on_node = Kind::release;
  ops.copy_methods = &Kind::methods;
  ops.to_pointer = Kind::pointer;
  ops.compare = Kind::compare;
  ops.describe = Kind::describe;
  ops.get_size = [](starpu_data_handle_t handle) {
    return Kind::size(starpu_data_get_interface_on_node(handle, STARPU_MAIN_RAM));
  };
  ops.footprint = [](starpu_data_handle_t handle) {
    return Kind::footprint(starpu_data_get_interface_on_node(handle, STARPU_MAIN_RAM));
  };
  ops.display = [](starpu_data_handle_t handle, FILE* stream) {
    char text[200];
    Kind::describe(starpu_data_get_interface_on_node(handle, STARPU_MAIN_RAM), text, sizeof text);
    std::fprintf(stream, "%s\t", text);
  };
  ops.pack_data = [](starpu_data_handle_t handle, unsigned node, void** buffer,
                     starpu_ssize_t* count) {
    void* const interface = starpu_data_get_interface_on_node(handle, node);
    const std::size_t bytes = Kind::size(interface);
    *count = static_cast<starpu_ssize_t>(bytes);
    if (buffer == nullptr) return 0;
    const std::uintptr_t memory = bytes == 0 ? 0 : starpu_malloc_on_node_flags(node, bytes, 0);
    *buffer = reinterpret_cast<void*>(memory);
    if (bytes != 0 && memory == 0) return -ENOMEM;
    Kind::pack(interface, node, memory);
    return 0;
  };
  ops.peek_data = [](starpu_data_handle_t handle, unsigned node, void* buffer, size_t count) {
    Kind::peek(starpu_data_get_interface_on_node(handle, node), node,
               reinterpret_cast<std::uintptr_t>(buffer), count);
    return 0;
  };
  ops.unpack_data = [](starpu_data_handle_t handle, unsigned node, void* buffer, size_t count) {
    const auto memory = reinterpret_cast<std::uintptr_t>(buffer);
    Kind::peek(starpu_data_get_interface_on_node(handle, node), node, memory, count);
    starpu_free_on_node_flags(node, memory, count, 0);
    return 0;
  };
  return ops;
}

constexpr starpu_data_copy_methods only(decltype(starpu_data_copy_methods::any_to_any) method) {
  starpu_data_copy_methods methods{};
  methods.any_to_any = method;
  return methods;
}

inline void require_packed_size(std::size_t given, std::size_t needed) {
  if (given != needed)
    misuse("starpu_data_unpack", "the buffer has " + std::to_string(given) +
                                     " bytes, but the data has " + std::to_string(needed));
}

}  // namespace plait::starpu
