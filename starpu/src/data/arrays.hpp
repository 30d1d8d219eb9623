// Interfaces that consist of a few arrays: the sparse matrices, and multiformat data.
#pragma once

#include <array>
#include <cstring>

#include "data/operations.hpp"

namespace plait::starpu {

/// One array of an interface: the field that holds its address, and its size.
struct Array {
  void* field;
  std::size_t bytes;

  [[nodiscard]] std::uintptr_t get() const {
    std::uintptr_t handle = 0;
    std::memcpy(&handle, field, sizeof handle);
    return handle;
  }
  void set(std::uintptr_t handle) const { std::memcpy(field, &handle, sizeof handle); }
};

/// The operations for `operations_of`. `Form` has the type `Interface`, its `arrays`, and
/// `settle(interface, node)`, which sets the fields that follow from the addresses.
template <class Form>
struct Arrays {
  using Interface = typename Form::Interface;
  static Interface& as(void* interface) { return *static_cast<Interface*>(interface); }
  static auto arrays(void* interface) { return Form::arrays(as(interface)); }

  static void enrol(starpu_data_handle_t handle, int home, void* given) {
    for (unsigned node = 0; node < STARPU_MAXNODES; ++node) {
      void* const interface = starpu_data_get_interface_on_node(handle, node);
      as(interface) = as(given);
      if (static_cast<int>(node) != home)
        for (const Array& array : arrays(interface)) array.set(0);
      Form::settle(as(interface), node);
    }
  }

  static starpu_ssize_t allocate(void* interface, unsigned node) {
    for (const Array& array : arrays(interface)) array.set(0);
    for (const Array& array : arrays(interface)) {
      array.set(starpu_malloc_on_node(node, array.bytes));
      if (array.get() != 0) continue;
      release(interface, node);
      return -ENOMEM;
    }
    Form::settle(as(interface), node);
    return static_cast<starpu_ssize_t>(size(interface));
  }

  static void release(void* interface, unsigned node) {
    for (const Array& array : arrays(interface)) {
      starpu_free_on_node(node, array.get(), array.bytes);
      array.set(0);
    }
    Form::settle(as(interface), node);
  }

  static void* pointer(void* interface, unsigned /*node*/) {
    return reinterpret_cast<void*>(arrays(interface)[0].get());
  }

  static std::size_t size(void* interface) {
    std::size_t total = 0;
    for (const Array& array : arrays(interface)) total += array.bytes;
    return total;
  }

  static int compare(void* a, void* b) {
    const auto first = arrays(a);
    const auto second = arrays(b);
    for (std::size_t i = 0; i < first.size(); ++i)
      if (first[i].bytes != second[i].bytes) return 0;
    return 1;
  }

  static std::uint32_t footprint(void* interface) {
    std::uint32_t hash = 0;
    for (const Array& array : arrays(interface))
      hash = starpu_hash_crc32c_be_n(&array.bytes, sizeof array.bytes, hash);
    return hash;
  }

  static starpu_ssize_t describe(void* interface, char* text, size_t room) {
    return std::snprintf(text, room, "%s%zu", Form::letter, size(interface));
  }

  static void pack(void* interface, unsigned node, std::uintptr_t buffer) {
    std::size_t offset = 0;
    for (const Array& array : arrays(interface)) {
      starpu_interface_copy(array.get(), 0, node, buffer, offset, node, array.bytes, nullptr);
      offset += array.bytes;
    }
  }

  static void peek(void* interface, unsigned node, std::uintptr_t buffer, std::size_t bytes) {
    require_packed_size(bytes, size(interface));
    std::size_t offset = 0;
    for (const Array& array : arrays(interface)) {
      starpu_interface_copy(buffer, offset, node, array.get(), 0, node, array.bytes, nullptr);
      offset += array.bytes;
    }
  }

  static int copy(void* from, unsigned from_node, void* to, unsigned to_node, void* async_data) {
    if (compare(from, to) == 0) misuse("starpu_data_cpy", "the two handles differ in size");
    const auto source = arrays(from);
    const auto target = arrays(to);
    for (std::size_t i = 0; i < source.size(); ++i)
      starpu_interface_copy(source[i].get(), 0, from_node, target[i].get(), 0, to_node,
                            source[i].bytes, async_data);
    // A kernel on a device may look at the indices in main memory.
    if constexpr (requires(Interface sparse) { sparse.ram_rowptr; }) {
      if (to_node != STARPU_MAIN_RAM && from_node == STARPU_MAIN_RAM) {
        as(to).ram_colind = as(from).ram_colind;
        as(to).ram_rowptr = as(from).ram_rowptr;
      }
    }
    return 0;
  }

  static constexpr starpu_data_copy_methods methods = only(copy);
};

}  // namespace plait::starpu
