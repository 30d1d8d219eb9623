/* Dense data. `nx` is the contiguous dimension, and strides count elements. On OpenCL the data
 * starts `offset` bytes into the cl_mem `dev_handle`; elsewhere it starts at `ptr`. */
#include <starpu.h>

#ifndef PLAIT_STARPU_DATA_DENSE_H
#define PLAIT_STARPU_DATA_DENSE_H

#ifdef __cplusplus
extern "C" {
#endif

extern struct starpu_data_interface_ops starpu_interface_void_ops;
void starpu_void_data_register(starpu_data_handle_t* handle);

struct starpu_variable_interface {
  enum starpu_data_interface_id id;
  uintptr_t ptr;
  uintptr_t dev_handle;
  size_t offset;
  size_t elemsize;
};
extern struct starpu_data_interface_ops starpu_interface_variable_ops;
void starpu_variable_data_register(starpu_data_handle_t* handle, int home_node, uintptr_t ptr,
                                   size_t size);
void starpu_variable_ptr_register(starpu_data_handle_t handle, unsigned node, uintptr_t ptr,
                                  uintptr_t dev_handle, size_t offset);
uintptr_t starpu_variable_get_local_ptr(starpu_data_handle_t handle);
size_t starpu_variable_get_elemsize(starpu_data_handle_t handle);
#define STARPU_VARIABLE_GET_PTR(i) PLAIT_STARPU_FIELD(variable, i, ptr)
#define STARPU_VARIABLE_GET_DEV_HANDLE(i) PLAIT_STARPU_FIELD(variable, i, dev_handle)
#define STARPU_VARIABLE_GET_OFFSET(i) PLAIT_STARPU_FIELD(variable, i, offset)
#define STARPU_VARIABLE_GET_ELEMSIZE(i) PLAIT_STARPU_FIELD(variable, i, elemsize)

struct starpu_vector_interface {
  enum starpu_data_interface_id id;
  uintptr_t ptr;
  uintptr_t dev_handle;
  size_t offset;
  uint32_t nx;
  size_t elemsize;
  uint32_t slice_base;
  size_t allocsize;
};
extern struct starpu_data_interface_ops starpu_interface_vector_ops;
void starpu_vector_data_register(starpu_data_handle_t* handle, int home_node, uintptr_t ptr,
                                 uint32_t nx, size_t elemsize);
void starpu_vector_data_register_allocsize(starpu_data_handle_t* handle, int home_node,
                                           uintptr_t ptr, uint32_t nx, size_t elemsize,
                                           size_t allocsize);
void starpu_vector_ptr_register(starpu_data_handle_t handle, unsigned node, uintptr_t ptr,
                                uintptr_t dev_handle, size_t offset);
uintptr_t starpu_vector_get_local_ptr(starpu_data_handle_t handle);
size_t starpu_vector_get_elemsize(starpu_data_handle_t handle);
uint32_t starpu_vector_get_nx(starpu_data_handle_t handle);
size_t starpu_vector_get_allocsize(starpu_data_handle_t handle);
#define STARPU_VECTOR_GET_PTR(i) PLAIT_STARPU_FIELD(vector, i, ptr)
#define STARPU_VECTOR_GET_DEV_HANDLE(i) PLAIT_STARPU_FIELD(vector, i, dev_handle)
#define STARPU_VECTOR_GET_OFFSET(i) PLAIT_STARPU_FIELD(vector, i, offset)
#define STARPU_VECTOR_GET_NX(i) PLAIT_STARPU_FIELD(vector, i, nx)
#define STARPU_VECTOR_GET_ELEMSIZE(i) PLAIT_STARPU_FIELD(vector, i, elemsize)
#define STARPU_VECTOR_GET_ALLOCSIZE(i) PLAIT_STARPU_FIELD(vector, i, allocsize)
#define STARPU_VECTOR_GET_SLICE_BASE(i) PLAIT_STARPU_FIELD(vector, i, slice_base)
#define STARPU_VECTOR_SET_NX(i, value) (PLAIT_STARPU_FIELD(vector, i, nx) = (value))

struct starpu_matrix_interface {
  enum starpu_data_interface_id id;
  uintptr_t ptr;
  uintptr_t dev_handle;
  size_t offset;
  uint32_t nx;
  uint32_t ny;
  uint32_t ld;
  size_t elemsize;
  size_t allocsize;
};
extern struct starpu_data_interface_ops starpu_interface_matrix_ops;
void starpu_matrix_data_register(starpu_data_handle_t* handle, int home_node, uintptr_t ptr,
                                 uint32_t ld, uint32_t nx, uint32_t ny, size_t elemsize);
void starpu_matrix_data_register_allocsize(starpu_data_handle_t* handle, int home_node,
                                           uintptr_t ptr, uint32_t ld, uint32_t nx, uint32_t ny,
                                           size_t elemsize, size_t allocsize);
void starpu_matrix_ptr_register(starpu_data_handle_t handle, unsigned node, uintptr_t ptr,
                                uintptr_t dev_handle, size_t offset, uint32_t ld);
uintptr_t starpu_matrix_get_local_ptr(starpu_data_handle_t handle);
size_t starpu_matrix_get_elemsize(starpu_data_handle_t handle);
uint32_t starpu_matrix_get_nx(starpu_data_handle_t handle);
uint32_t starpu_matrix_get_ny(starpu_data_handle_t handle);
uint32_t starpu_matrix_get_local_ld(starpu_data_handle_t handle);
size_t starpu_matrix_get_allocsize(starpu_data_handle_t handle);
#define STARPU_MATRIX_GET_PTR(i) PLAIT_STARPU_FIELD(matrix, i, ptr)
#define STARPU_MATRIX_GET_DEV_HANDLE(i) PLAIT_STARPU_FIELD(matrix, i, dev_handle)
#define STARPU_MATRIX_GET_OFFSET(i) PLAIT_STARPU_FIELD(matrix, i, offset)
#define STARPU_MATRIX_GET_NX(i) PLAIT_STARPU_FIELD(matrix, i, nx)
#define STARPU_MATRIX_GET_NY(i) PLAIT_STARPU_FIELD(matrix, i, ny)
#define STARPU_MATRIX_GET_LD(i) PLAIT_STARPU_FIELD(matrix, i, ld)
#define STARPU_MATRIX_GET_ELEMSIZE(i) PLAIT_STARPU_FIELD(matrix, i, elemsize)
#define STARPU_MATRIX_GET_ALLOCSIZE(i) PLAIT_STARPU_FIELD(matrix, i, allocsize)
#define STARPU_MATRIX_SET_NX(i, value) (PLAIT_STARPU_FIELD(matrix, i, nx) = (value))
#define STARPU_MATRIX_SET_NY(i, value) (PLAIT_STARPU_FIELD(matrix, i, ny) = (value))
#define STARPU_MATRIX_SET_LD(i, value) (PLAIT_STARPU_FIELD(matrix, i, ld) = (value))

struct starpu_block_interface {
  enum starpu_data_interface_id id;
  uintptr_t ptr;
  uintptr_t dev_handle;
  size_t offset;
  uint32_t nx;
  uint32_t ny;
  uint32_t nz;
  uint32_t ldy;
  uint32_t ldz;
  size_t elemsize;
};
extern struct starpu_data_interface_ops starpu_interface_block_ops;
void starpu_block_data_register(starpu_data_handle_t* handle, int home_node, uintptr_t ptr,
                                uint32_t ldy, uint32_t ldz, uint32_t nx, uint32_t ny, uint32_t nz,
                                size_t elemsize);
void starpu_block_ptr_register(starpu_data_handle_t handle, unsigned node, uintptr_t ptr,
                               uintptr_t dev_handle, size_t offset, uint32_t ldy, uint32_t ldz);
uintptr_t starpu_block_get_local_ptr(starpu_data_handle_t handle);
size_t starpu_block_get_elemsize(starpu_data_handle_t handle);
uint32_t starpu_block_get_nx(starpu_data_handle_t handle);
uint32_t starpu_block_get_ny(starpu_data_handle_t handle);
uint32_t starpu_block_get_nz(starpu_data_handle_t handle);
uint32_t starpu_block_get_local_ldy(starpu_data_handle_t handle);
uint32_t starpu_block_get_local_ldz(starpu_data_handle_t handle);
#define STARPU_BLOCK_GET_PTR(i) PLAIT_STARPU_FIELD(block, i, ptr)
#define STARPU_BLOCK_GET_DEV_HANDLE(i) PLAIT_STARPU_FIELD(block, i, dev_handle)
#define STARPU_BLOCK_GET_OFFSET(i) PLAIT_STARPU_FIELD(block, i, offset)
#define STARPU_BLOCK_GET_NX(i) PLAIT_STARPU_FIELD(block, i, nx)
#define STARPU_BLOCK_GET_NY(i) PLAIT_STARPU_FIELD(block, i, ny)
#define STARPU_BLOCK_GET_NZ(i) PLAIT_STARPU_FIELD(block, i, nz)
#define STARPU_BLOCK_GET_LDY(i) PLAIT_STARPU_FIELD(block, i, ldy)
#define STARPU_BLOCK_GET_LDZ(i) PLAIT_STARPU_FIELD(block, i, ldz)
#define STARPU_BLOCK_GET_ELEMSIZE(i) PLAIT_STARPU_FIELD(block, i, elemsize)

struct starpu_tensor_interface {
  enum starpu_data_interface_id id;
  uintptr_t ptr;
  uintptr_t dev_handle;
  size_t offset;
  uint32_t nx;
  uint32_t ny;
  uint32_t nz;
  uint32_t nt;
  uint32_t ldy;
  uint32_t ldz;
  uint32_t ldt;
  size_t elemsize;
};
extern struct starpu_data_interface_ops starpu_interface_tensor_ops;
void starpu_tensor_data_register(starpu_data_handle_t* handle, int home_node, uintptr_t ptr,
                                 uint32_t ldy, uint32_t ldz, uint32_t ldt, uint32_t nx, uint32_t ny,
                                 uint32_t nz, uint32_t nt, size_t elemsize);
void starpu_tensor_ptr_register(starpu_data_handle_t handle, unsigned node, uintptr_t ptr,
                                uintptr_t dev_handle, size_t offset, uint32_t ldy, uint32_t ldz,
                                uint32_t ldt);
uintptr_t starpu_tensor_get_local_ptr(starpu_data_handle_t handle);
size_t starpu_tensor_get_elemsize(starpu_data_handle_t handle);
uint32_t starpu_tensor_get_nx(starpu_data_handle_t handle);
uint32_t starpu_tensor_get_ny(starpu_data_handle_t handle);
uint32_t starpu_tensor_get_nz(starpu_data_handle_t handle);
uint32_t starpu_tensor_get_nt(starpu_data_handle_t handle);
uint32_t starpu_tensor_get_local_ldy(starpu_data_handle_t handle);
uint32_t starpu_tensor_get_local_ldz(starpu_data_handle_t handle);
uint32_t starpu_tensor_get_local_ldt(starpu_data_handle_t handle);
#define STARPU_TENSOR_GET_PTR(i) PLAIT_STARPU_FIELD(tensor, i, ptr)
#define STARPU_TENSOR_GET_DEV_HANDLE(i) PLAIT_STARPU_FIELD(tensor, i, dev_handle)
#define STARPU_TENSOR_GET_OFFSET(i) PLAIT_STARPU_FIELD(tensor, i, offset)
#define STARPU_TENSOR_GET_NX(i) PLAIT_STARPU_FIELD(tensor, i, nx)
#define STARPU_TENSOR_GET_NY(i) PLAIT_STARPU_FIELD(tensor, i, ny)
#define STARPU_TENSOR_GET_NZ(i) PLAIT_STARPU_FIELD(tensor, i, nz)
#define STARPU_TENSOR_GET_NT(i) PLAIT_STARPU_FIELD(tensor, i, nt)
#define STARPU_TENSOR_GET_LDY(i) PLAIT_STARPU_FIELD(tensor, i, ldy)
#define STARPU_TENSOR_GET_LDZ(i) PLAIT_STARPU_FIELD(tensor, i, ldz)
#define STARPU_TENSOR_GET_LDT(i) PLAIT_STARPU_FIELD(tensor, i, ldt)
#define STARPU_TENSOR_GET_ELEMSIZE(i) PLAIT_STARPU_FIELD(tensor, i, elemsize)

struct starpu_ndim_interface {
  enum starpu_data_interface_id id;
  uintptr_t ptr;
  uintptr_t dev_handle;
  size_t offset;
  size_t allocsize;
  uint32_t* nn;
  uint32_t* ldn;
  size_t ndim;
  size_t elemsize;
};
extern struct starpu_data_interface_ops starpu_interface_ndim_ops;
void starpu_ndim_data_register(starpu_data_handle_t* handle, int home_node, uintptr_t ptr,
                               uint32_t* ldn, uint32_t* nn, size_t ndim, size_t elemsize);
void starpu_ndim_ptr_register(starpu_data_handle_t handle, unsigned node, uintptr_t ptr,
                              uintptr_t dev_handle, size_t offset, uint32_t* ldn);
uintptr_t starpu_ndim_get_local_ptr(starpu_data_handle_t handle);
size_t starpu_ndim_get_elemsize(starpu_data_handle_t handle);
size_t starpu_ndim_get_ndim(starpu_data_handle_t handle);
uint32_t* starpu_ndim_get_nn(starpu_data_handle_t handle);
uint32_t* starpu_ndim_get_local_ldn(starpu_data_handle_t handle);
uint32_t starpu_ndim_get_ni(starpu_data_handle_t handle, size_t i);
uint32_t starpu_ndim_get_local_ldi(starpu_data_handle_t handle, size_t i);
#define STARPU_NDIM_GET_PTR(i) PLAIT_STARPU_FIELD(ndim, i, ptr)
#define STARPU_NDIM_GET_DEV_HANDLE(i) PLAIT_STARPU_FIELD(ndim, i, dev_handle)
#define STARPU_NDIM_GET_OFFSET(i) PLAIT_STARPU_FIELD(ndim, i, offset)
#define STARPU_NDIM_GET_NN(i) PLAIT_STARPU_FIELD(ndim, i, nn)
#define STARPU_NDIM_GET_LDN(i) PLAIT_STARPU_FIELD(ndim, i, ldn)
#define STARPU_NDIM_GET_NDIM(i) PLAIT_STARPU_FIELD(ndim, i, ndim)
#define STARPU_NDIM_GET_ELEMSIZE(i) PLAIT_STARPU_FIELD(ndim, i, elemsize)

#ifdef __cplusplus
}
#endif

#endif
