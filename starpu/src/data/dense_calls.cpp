// Registering dense data, and asking about it.
#include <algorithm>

#include "data/datum.hpp"
#include "data/dense.hpp"
#include "data/operations.hpp"

using namespace plait::starpu;

namespace {

template <class Interface>
void enrol(const char* call, starpu_data_handle_t* handle, int home, Interface interface,
           starpu_data_interface_ops& ops) {
  const Shape shape(&interface);
  if (home >= 0 && shape.bytes() != 0) {
    if (shape.dev_handle == 0) misuse(call, "data with a home node needs an address");
    if (shape.dimensions > 1 && shape.sizes[1] > 1 && shape.strides[1] < shape.sizes[0] &&
        id_of(&interface) != STARPU_NDIM_INTERFACE_ID)
      misuse(call, "the leading dimension is less than nx");
  }
  register_data(call, handle, home, &interface, &ops);
}

void lend(const char* call, starpu_data_handle_t handle, starpu_data_interface_id id, unsigned node,
          uintptr_t ptr, uintptr_t dev_handle, size_t offset,
          std::initializer_list<std::uint32_t> strides,
          const std::uint32_t* all_strides = nullptr) {
  host_interface(call, handle, id);
  Datum& data = datum(call, handle);
  void* const interface = data.interface_on(node);
  data.keep_dimensions(interface);
  Shape shape(interface);
  shape.ptr = ptr;
  shape.dev_handle = dev_handle;
  shape.offset = offset;
  std::copy(strides.begin(), strides.end(), shape.strides.begin() + 1);
  if (all_strides != nullptr) std::copy_n(all_strides, shape.dimensions, shape.strides.begin());
  data.lend(call, node);
  shape.store(interface);
}

std::uint32_t along(const char* call, void* interface, std::size_t i, bool stride) {
  const Shape shape(interface);
  if (i >= shape.dimensions) misuse(call, "the data has no dimension " + std::to_string(i));
  return (stride ? shape.strides : shape.sizes)[i];
}

}  // namespace

void starpu_void_data_register(starpu_data_handle_t* handle) {
  starpu_data_interface_id interface = STARPU_VOID_INTERFACE_ID;
  register_data(__func__, handle, STARPU_MAIN_RAM, &interface, &starpu_interface_void_ops);
}

void starpu_variable_data_register(starpu_data_handle_t* handle, int home_node, uintptr_t ptr,
                                   size_t size) {
  enrol(__func__, handle, home_node,
        starpu_variable_interface{STARPU_VARIABLE_INTERFACE_ID, ptr, ptr, 0, size},
        starpu_interface_variable_ops);
}

void starpu_vector_data_register_allocsize(starpu_data_handle_t* handle, int home_node,
                                           uintptr_t ptr, uint32_t nx, size_t elemsize,
                                           size_t allocsize) {
  enrol(
      "starpu_vector_data_register", handle, home_node,
      starpu_vector_interface{STARPU_VECTOR_INTERFACE_ID, ptr, ptr, 0, nx, elemsize, 0, allocsize},
      starpu_interface_vector_ops);
}

void starpu_vector_data_register(starpu_data_handle_t* handle, int home_node, uintptr_t ptr,
                                 uint32_t nx, size_t elemsize) {
  starpu_vector_data_register_allocsize(handle, home_node, ptr, nx, elemsize, nx * elemsize);
}

void starpu_matrix_data_register_allocsize(starpu_data_handle_t* handle, int home_node,
                                           uintptr_t ptr, uint32_t ld, uint32_t nx, uint32_t ny,
                                           size_t elemsize, size_t allocsize) {
  enrol("starpu_matrix_data_register", handle, home_node,
        starpu_matrix_interface{STARPU_MATRIX_INTERFACE_ID, ptr, ptr, 0, nx, ny, ld, elemsize,
                                allocsize},
        starpu_interface_matrix_ops);
}

void starpu_matrix_data_register(starpu_data_handle_t* handle, int home_node, uintptr_t ptr,
                                 uint32_t ld, uint32_t nx, uint32_t ny, size_t elemsize) {
  starpu_matrix_data_register_allocsize(handle, home_node, ptr, ld, nx, ny, elemsize,
                                        elemsize * nx * ny);
}

void starpu_block_data_register(starpu_data_handle_t* handle, int home_node, uintptr_t ptr,
                                uint32_t ldy, uint32_t ldz, uint32_t nx, uint32_t ny, uint32_t nz,
                                size_t elemsize) {
  enrol(__func__, handle, home_node,
        starpu_block_interface{STARPU_BLOCK_INTERFACE_ID, ptr, ptr, 0, nx, ny, nz, ldy, ldz,
                               elemsize},
        starpu_interface_block_ops);
}

void starpu_tensor_data_register(starpu_data_handle_t* handle, int home_node, uintptr_t ptr,
                                 uint32_t ldy, uint32_t ldz, uint32_t ldt, uint32_t nx, uint32_t ny,
                                 uint32_t nz, uint32_t nt, size_t elemsize) {
  enrol(__func__, handle, home_node,
        starpu_tensor_interface{STARPU_TENSOR_INTERFACE_ID, ptr, ptr, 0, nx, ny, nz, nt, ldy, ldz,
                                ldt, elemsize},
        starpu_interface_tensor_ops);
}

void starpu_ndim_data_register(starpu_data_handle_t* handle, int home_node, uintptr_t ptr,
                               uint32_t* ldn, uint32_t* nn, size_t ndim, size_t elemsize) {
  if (ndim != 0 && (nn == nullptr || (ldn == nullptr && home_node >= 0)))
    misuse(__func__, "it needs a size and a stride for each dimension");
  starpu_ndim_interface array{STARPU_NDIM_INTERFACE_ID, ptr, ptr, 0, 0, nn, ldn, ndim, elemsize};
  array.allocsize = Shape(&array).bytes();
  enrol(__func__, handle, home_node, array, starpu_interface_ndim_ops);
}

void starpu_variable_ptr_register(starpu_data_handle_t handle, unsigned node, uintptr_t ptr,
                                  uintptr_t dev_handle, size_t offset) {
  lend(__func__, handle, STARPU_VARIABLE_INTERFACE_ID, node, ptr, dev_handle, offset, {});
}

void starpu_vector_ptr_register(starpu_data_handle_t handle, unsigned node, uintptr_t ptr,
                                uintptr_t dev_handle, size_t offset) {
  lend(__func__, handle, STARPU_VECTOR_INTERFACE_ID, node, ptr, dev_handle, offset, {});
}

void starpu_matrix_ptr_register(starpu_data_handle_t handle, unsigned node, uintptr_t ptr,
                                uintptr_t dev_handle, size_t offset, uint32_t ld) {
  lend(__func__, handle, STARPU_MATRIX_INTERFACE_ID, node, ptr, dev_handle, offset, {ld});
}

void starpu_block_ptr_register(starpu_data_handle_t handle, unsigned node, uintptr_t ptr,
                               uintptr_t dev_handle, size_t offset, uint32_t ldy, uint32_t ldz) {
  lend(__func__, handle, STARPU_BLOCK_INTERFACE_ID, node, ptr, dev_handle, offset, {ldy, ldz});
}

void starpu_tensor_ptr_register(starpu_data_handle_t handle, unsigned node, uintptr_t ptr,
                                uintptr_t dev_handle, size_t offset, uint32_t ldy, uint32_t ldz,
                                uint32_t ldt) {
  lend(__func__, handle, STARPU_TENSOR_INTERFACE_ID, node, ptr, dev_handle, offset,
       {ldy, ldz, ldt});
}

void starpu_ndim_ptr_register(starpu_data_handle_t handle, unsigned node, uintptr_t ptr,
                              uintptr_t dev_handle, size_t offset, uint32_t* ldn) {
  lend(__func__, handle, STARPU_NDIM_INTERFACE_ID, node, ptr, dev_handle, offset, {}, ldn);
}

uint32_t starpu_ndim_get_ni(starpu_data_handle_t handle, size_t i) {
  return along(__func__, host_interface(__func__, handle, STARPU_NDIM_INTERFACE_ID), i, false);
}

uint32_t starpu_ndim_get_local_ldi(starpu_data_handle_t handle, size_t i) {
  return along(__func__, local_interface(__func__, handle, STARPU_NDIM_INTERFACE_ID), i, true);
}
