#include <algorithm>
#include <cstring>
#include <string>

#include "data/datum.hpp"
#include "data/dense.hpp"
#include "data/nodes.hpp"
#include "data/operations.hpp"

namespace plait::starpu {
namespace {

Runs start_of(const Shape& shape, unsigned node) {
  if (shape.ptr != 0 && memory_node("starpu_interface_copy", node).has_pointers())
    return {shape.ptr};
  return {shape.dev_handle, shape.offset};
}

int copy_shape(Shape from, unsigned from_node, Shape to, unsigned to_node, void* async_data) {
  const Runs source = start_of(from, from_node);
  const Runs target = start_of(to, to_node);
  return starpu_interface_copynd(source.base, source.offset, from_node, target.base, target.offset,
                                 to_node, from.elemsize, from.dimensions, from.sizes.data(),
                                 from.strides.data(), to.strides.data(), async_data);
}

Shape packed_at(Shape shape, std::uintptr_t buffer) {
  shape.pack();
  shape.move_to(buffer);
  return shape;
}

bool is_same(const Shape& a, const Shape& b) {
  return a.elemsize == b.elemsize && a.dimensions == b.dimensions && a.sizes == b.sizes;
}

struct Dense {
  static void enrol(starpu_data_handle_t handle, int home, void* given) {
    Datum& data = datum("starpu_data_register", handle);
    const std::size_t bytes = handle->ops->interface_size;
    void* const host = data.interface_on(STARPU_MAIN_RAM);
    std::memcpy(host, given, bytes);
    data.keep_dimensions(host);
    // The others follow from the host's when they are asked for.
    const unsigned nodes = data.has(boxed) ? STARPU_MAXNODES : std::max(home, 0) + 1;
    for (unsigned node = nodes; node-- > 0;) {
      void* const interface = data.interface_on(node);
      if (node != STARPU_MAIN_RAM) std::memcpy(interface, host, bytes);
      if (static_cast<int>(node) != home) place_dense(interface, 0);
    }
  }

  static starpu_ssize_t allocate(void* interface, unsigned node) {
    if (id_of(interface) == STARPU_VOID_INTERFACE_ID) return 0;
    const std::size_t bytes = Shape(interface).allocsize;
    const std::uintptr_t memory = starpu_malloc_on_node(node, bytes);
    if (memory == 0) return -ENOMEM;
    place_dense(interface, memory);
    return static_cast<starpu_ssize_t>(bytes);
  }

  static void release(void* interface, unsigned node) {
    const Shape shape(interface);
    starpu_free_on_node(node, shape.dev_handle, shape.allocsize);
    place_dense(interface, 0);
  }

  static void* pointer(void* interface, unsigned /*node*/) {
    return reinterpret_cast<void*>(Shape(interface).ptr);
  }
  static std::size_t size(void* interface) { return Shape(interface).bytes(); }
  static int compare(void* a, void* b) { return is_same(Shape(a), Shape(b)) ? 1 : 0; }

  static std::uint32_t footprint(void* interface) {
    const Shape shape(interface);
    if (shape.dimensions == 0) return starpu_hash_crc32c_be(shape.elemsize, 0);
    return starpu_hash_crc32c_be_n(shape.sizes.data(), shape.dimensions * sizeof shape.sizes[0], 0);
  }

  static starpu_ssize_t describe(void* interface, char* text, size_t room) {
    const Shape shape(interface);
    std::string sizes(
        1, id_of(interface) == STARPU_NDIM_INTERFACE_ID ? 'N' : "vVMBT"[shape.dimensions]);
    for (std::size_t i = 0; i < shape.dimensions; ++i)
      sizes += std::to_string(shape.sizes[i]) + "x";
    return std::snprintf(text, room, "%s%zu", sizes.c_str(), shape.elemsize);
  }

  static void pack(void* interface, unsigned node, std::uintptr_t buffer) {
    const Shape shape(interface);
    copy_shape(shape, node, packed_at(shape, buffer), node, nullptr);
  }

  static void peek(void* interface, unsigned node, std::uintptr_t buffer, std::size_t bytes) {
    Shape shape(interface);
    if (id_of(interface) == STARPU_VECTOR_INTERFACE_ID && bytes != shape.bytes() &&
        bytes <= shape.allocsize) {
      shape.sizes[0] = static_cast<std::uint32_t>(bytes / shape.elemsize);
      shape.store(interface);
    }
    require_packed_size(bytes, shape.bytes());
    copy_shape(packed_at(shape, buffer), node, shape, node, nullptr);
  }

  static constexpr starpu_data_copy_methods methods = only(copy_dense);
};

constexpr starpu_data_interface_ops dense(starpu_data_interface_id id, std::size_t size,
                                          const char* name) noexcept {
  starpu_data_interface_ops ops = operations_of<Dense>(id, size, name);
  ops.get_alloc_size = [](starpu_data_handle_t handle) {
    return Shape(starpu_data_get_interface_on_node(handle, STARPU_MAIN_RAM)).allocsize;
  };
  return ops;
}

}  // namespace

bool is_dense(const starpu_data_interface_ops& ops) {
  return ops.register_data_handle == Dense::enrol && ops.allocate_data_on_node == Dense::allocate;
}

int copy_dense(void* from, unsigned from_node, void* to, unsigned to_node, void* async_data) {
  const Shape source(from);
  Shape target(to);
  if (!is_same(source, target)) {
    // A vector or a matrix takes on the other's size, within what it has allocated.
    const bool resizes =
        id_of(to) == STARPU_VECTOR_INTERFACE_ID ||
        (id_of(to) == STARPU_MATRIX_INTERFACE_ID && target.strides[1] == target.sizes[0]);
    if (!resizes || source.elemsize != target.elemsize || source.bytes() > target.allocsize)
      misuse("starpu_data_cpy", "the data does not have the shape of what is copied to it");
    target.sizes = source.sizes;
    target.pack();
    target.store(to);
  }
  return copy_shape(source, from_node, target, to_node, async_data);
}

}  // namespace plait::starpu

using plait::starpu::dense;

#define PLAIT_DENSE_OPS(kind, KIND)                                          \
  constinit starpu_data_interface_ops starpu_interface_##kind##_ops =        \
      dense(STARPU_##KIND##_INTERFACE_ID, sizeof(starpu_##kind##_interface), \
            "STARPU_" #KIND "_INTERFACE")

PLAIT_DENSE_OPS(variable, VARIABLE);
PLAIT_DENSE_OPS(vector, VECTOR);
PLAIT_DENSE_OPS(matrix, MATRIX);
PLAIT_DENSE_OPS(block, BLOCK);
PLAIT_DENSE_OPS(tensor, TENSOR);
PLAIT_DENSE_OPS(ndim, NDIM);
constinit starpu_data_interface_ops starpu_interface_void_ops =
    dense(STARPU_VOID_INTERFACE_ID, sizeof(starpu_data_interface_id), "STARPU_VOID_INTERFACE");
