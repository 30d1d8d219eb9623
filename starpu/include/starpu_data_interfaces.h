/* What an interface is, and how to write one. */
#include <starpu.h>

#ifndef PLAIT_STARPU_DATA_INTERFACES_H
#define PLAIT_STARPU_DATA_INTERFACES_H

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What cudaStream_t and cl_event point to, so that this header needs neither toolkit. */
struct CUstream_st;
struct _cl_event;
typedef struct CUstream_st* starpu_cudaStream_t;

#define PLAIT_STARPU_COPY_PARAMETERS \
  void *src_interface, unsigned src_node, void *dst_interface, unsigned dst_node

/* C++ programs name the fields in this order. Those for HIP and FPGAs are never called. */
struct starpu_data_copy_methods {
  int (*can_copy)(PLAIT_STARPU_COPY_PARAMETERS, unsigned handling_node);
  int (*ram_to_ram)(PLAIT_STARPU_COPY_PARAMETERS);
  int (*ram_to_cuda)(PLAIT_STARPU_COPY_PARAMETERS);
  int (*ram_to_hip)(PLAIT_STARPU_COPY_PARAMETERS);
  int (*ram_to_opencl)(PLAIT_STARPU_COPY_PARAMETERS);
  int (*ram_to_max_fpga)(PLAIT_STARPU_COPY_PARAMETERS);
  int (*cuda_to_ram)(PLAIT_STARPU_COPY_PARAMETERS);
  int (*cuda_to_cuda)(PLAIT_STARPU_COPY_PARAMETERS);
  int (*hip_to_ram)(PLAIT_STARPU_COPY_PARAMETERS);
  int (*hip_to_hip)(PLAIT_STARPU_COPY_PARAMETERS);
  int (*opencl_to_ram)(PLAIT_STARPU_COPY_PARAMETERS);
  int (*opencl_to_opencl)(PLAIT_STARPU_COPY_PARAMETERS);
  int (*max_fpga_to_ram)(PLAIT_STARPU_COPY_PARAMETERS);
  int (*ram_to_cuda_async)(PLAIT_STARPU_COPY_PARAMETERS, starpu_cudaStream_t stream);
  int (*cuda_to_ram_async)(PLAIT_STARPU_COPY_PARAMETERS, starpu_cudaStream_t stream);
  int (*cuda_to_cuda_async)(PLAIT_STARPU_COPY_PARAMETERS, starpu_cudaStream_t stream);
  int (*ram_to_hip_async)(void);
  int (*hip_to_ram_async)(void);
  int (*hip_to_hip_async)(void);
  int (*ram_to_opencl_async)(PLAIT_STARPU_COPY_PARAMETERS, struct _cl_event** event);
  int (*opencl_to_ram_async)(PLAIT_STARPU_COPY_PARAMETERS, struct _cl_event** event);
  int (*opencl_to_opencl_async)(PLAIT_STARPU_COPY_PARAMETERS, struct _cl_event** event);
  int (*ram_to_max_fpga_async)(PLAIT_STARPU_COPY_PARAMETERS);
  int (*max_fpga_to_ram_async)(PLAIT_STARPU_COPY_PARAMETERS);
  /* Written with starpu_interface_copy and its kin, it serves every pair of nodes. */
  int (*any_to_any)(PLAIT_STARPU_COPY_PARAMETERS, void* async_data);
};

enum starpu_data_interface_id {
  STARPU_UNKNOWN_INTERFACE_ID = -1,
  STARPU_MATRIX_INTERFACE_ID,
  STARPU_BLOCK_INTERFACE_ID,
  STARPU_VECTOR_INTERFACE_ID,
  STARPU_CSR_INTERFACE_ID,
  STARPU_BCSR_INTERFACE_ID,
  STARPU_VARIABLE_INTERFACE_ID,
  STARPU_VOID_INTERFACE_ID,
  STARPU_MULTIFORMAT_INTERFACE_ID,
  STARPU_COO_INTERFACE_ID,
  STARPU_TENSOR_INTERFACE_ID,
  STARPU_NDIM_INTERFACE_ID,
  STARPU_MAX_INTERFACE_ID,
  /* In C++, this makes the numbers of a program's own interfaces values of the type. */
  PLAIT_STARPU_LAST_INTERFACE_ID = 0x7fffffff
};

/* Data with one form on the CPU and others on devices. Each codelet runs where its result is. */
struct starpu_multiformat_data_interface_ops {
  size_t cpu_elemsize;
  size_t opencl_elemsize;
  struct starpu_codelet* cpu_to_opencl_cl;
  struct starpu_codelet* opencl_to_cpu_cl;
  size_t cuda_elemsize;
  struct starpu_codelet* cpu_to_cuda_cl;
  struct starpu_codelet* cuda_to_cpu_cl;
};

struct starpu_data_interface_ops {
  void (*register_data_handle)(starpu_data_handle_t handle, int home_node, void* data_interface);
  void (*unregister_data_handle)(starpu_data_handle_t handle);
  starpu_ssize_t (*allocate_data_on_node)(void* data_interface, unsigned node);
  void (*free_data_on_node)(void* data_interface, unsigned node);
  /* These five are for caching allocations and mapping memory, and are never called. */
  void (*cache_data_on_node)(void* cached_interface, void* src_interface, unsigned node);
  void (*reuse_data_on_node)(void* dst_interface, const void* cached_interface, unsigned node);
  int (*map_data)(PLAIT_STARPU_COPY_PARAMETERS);
  int (*unmap_data)(PLAIT_STARPU_COPY_PARAMETERS);
  int (*update_map)(PLAIT_STARPU_COPY_PARAMETERS);
  void (*init)(void* data_interface);
  const struct starpu_data_copy_methods* copy_methods;
  void* (*handle_to_pointer)(starpu_data_handle_t handle, unsigned node);
  void* (*to_pointer)(void* data_interface, unsigned node);
  size_t (*get_size)(starpu_data_handle_t handle);
  size_t (*get_alloc_size)(starpu_data_handle_t handle);
  size_t (*get_max_size)(starpu_data_handle_t handle);
  uint32_t (*footprint)(starpu_data_handle_t handle);
  uint32_t (*alloc_footprint)(starpu_data_handle_t handle);
  int (*compare)(void* data_interface_a, void* data_interface_b);
  int (*alloc_compare)(void* data_interface_a, void* data_interface_b);
  void (*display)(starpu_data_handle_t handle, FILE* f);
  starpu_ssize_t (*describe)(void* data_interface, char* buf, size_t size);
  enum starpu_data_interface_id interfaceid;
  size_t interface_size;
  char is_multiformat;
  char dontcache;
  struct starpu_multiformat_data_interface_ops* (*get_mf_ops)(void* data_interface);
  int (*pack_data)(starpu_data_handle_t handle, unsigned node, void** ptr, starpu_ssize_t* count);
  int (*peek_data)(starpu_data_handle_t handle, unsigned node, void* ptr, size_t count);
  int (*unpack_data)(starpu_data_handle_t handle, unsigned node, void* ptr, size_t count);
  int (*pack_meta)(void* data_interface, void** ptr, starpu_ssize_t* count);
  int (*unpack_meta)(void** data_interface, void* ptr, starpu_ssize_t* count);
  int (*free_meta)(void* data_interface);
  char* name;
};

/* A home node of -1 means no memory and no value yet. */
void starpu_data_register(starpu_data_handle_t* handle, int home_node, void* data_interface,
                          struct starpu_data_interface_ops* ops);
void starpu_data_register_same(starpu_data_handle_t* handledst, starpu_data_handle_t handlesrc);
void starpu_data_register_ops(struct starpu_data_interface_ops* ops);
void starpu_data_ptr_register(starpu_data_handle_t handle, unsigned node);
int starpu_data_interface_get_next_id(void);

void* starpu_data_get_interface_on_node(starpu_data_handle_t handle, unsigned memory_node);
enum starpu_data_interface_id starpu_data_get_interface_id(starpu_data_handle_t handle);
int starpu_data_get_home_node(starpu_data_handle_t handle);
void* starpu_data_handle_to_pointer(starpu_data_handle_t handle, unsigned node);
void* starpu_data_get_local_ptr(starpu_data_handle_t handle);
size_t starpu_data_get_size(starpu_data_handle_t handle);
size_t starpu_data_get_alloc_size(starpu_data_handle_t handle);
starpu_ssize_t starpu_data_get_max_size(starpu_data_handle_t handle);
void starpu_data_print(starpu_data_handle_t handle, unsigned node, FILE* stream);

/* Packing allocates the buffer, unless `ptr` is null. Unpacking frees it, and peeking does not. */
int starpu_data_pack(starpu_data_handle_t handle, void** ptr, starpu_ssize_t* count);
int starpu_data_pack_node(starpu_data_handle_t handle, unsigned node, void** ptr,
                          starpu_ssize_t* count);
int starpu_data_peek(starpu_data_handle_t handle, void* ptr, size_t count);
int starpu_data_peek_node(starpu_data_handle_t handle, unsigned node, void* ptr, size_t count);
int starpu_data_unpack(starpu_data_handle_t handle, void* ptr, size_t count);
int starpu_data_unpack_node(starpu_data_handle_t handle, unsigned node, void* ptr, size_t count);

/* For copy methods. Sizes and strides are in bytes, but those of copynd are in elements. */
int starpu_interface_copy(uintptr_t src, size_t src_offset, unsigned src_node, uintptr_t dst,
                          size_t dst_offset, unsigned dst_node, size_t size, void* async_data);
int starpu_interface_copy2d(uintptr_t src, size_t src_offset, unsigned src_node, uintptr_t dst,
                            size_t dst_offset, unsigned dst_node, size_t blocksize,
                            size_t numblocks, size_t ld_src, size_t ld_dst, void* async_data);
int starpu_interface_copy3d(uintptr_t src, size_t src_offset, unsigned src_node, uintptr_t dst,
                            size_t dst_offset, unsigned dst_node, size_t blocksize,
                            size_t numblocks1, size_t ld1_src, size_t ld1_dst, size_t numblocks2,
                            size_t ld2_src, size_t ld2_dst, void* async_data);
int starpu_interface_copy4d(uintptr_t src, size_t src_offset, unsigned src_node, uintptr_t dst,
                            size_t dst_offset, unsigned dst_node, size_t blocksize,
                            size_t numblocks1, size_t ld1_src, size_t ld1_dst, size_t numblocks2,
                            size_t ld2_src, size_t ld2_dst, size_t numblocks3, size_t ld3_src,
                            size_t ld3_dst, void* async_data);
int starpu_interface_copynd(uintptr_t src, size_t src_offset, unsigned src_node, uintptr_t dst,
                            size_t dst_offset, unsigned dst_node, size_t elemsize, size_t ndim,
                            uint32_t* nn, uint32_t* ldn_src, uint32_t* ldn_dst, void* async_data);

/* These only mark a trace, of which there is none. */
void starpu_interface_data_copy(unsigned src_node, unsigned dst_node, size_t size);
void starpu_interface_start_driver_copy_async(unsigned src_node, unsigned dst_node, double* start);
void starpu_interface_end_driver_copy_async(unsigned src_node, unsigned dst_node, double start);

/* Main memory maps only to itself. Any other pair of nodes gives -EIO. */
uintptr_t starpu_interface_map(uintptr_t src, size_t src_offset, unsigned src_node,
                               unsigned dst_node, size_t size, int* ret);
int starpu_interface_unmap(uintptr_t src, size_t src_offset, unsigned src_node, uintptr_t dst,
                           unsigned dst_node, size_t size);
int starpu_interface_update_map(uintptr_t src, size_t src_offset, unsigned src_node, uintptr_t dst,
                                size_t dst_offset, unsigned dst_node, size_t size);

#define PLAIT_STARPU_FIELD(kind, interface, field) \
  (((struct starpu_##kind##_interface*)(interface))->field)

struct starpu_multiformat_interface {
  enum starpu_data_interface_id id;
  void* cpu_ptr;
  void* cuda_ptr;
  void* hip_ptr;
  void* opencl_ptr;
  uint32_t nx;
  struct starpu_multiformat_data_interface_ops* ops;
};
void starpu_multiformat_data_register(starpu_data_handle_t* handle, int home_node, void* ptr,
                                      uint32_t nobjects,
                                      struct starpu_multiformat_data_interface_ops* format_ops);
#define STARPU_MULTIFORMAT_GET_CPU_PTR(i) PLAIT_STARPU_FIELD(multiformat, i, cpu_ptr)
#define STARPU_MULTIFORMAT_GET_CUDA_PTR(i) PLAIT_STARPU_FIELD(multiformat, i, cuda_ptr)
#define STARPU_MULTIFORMAT_GET_OPENCL_PTR(i) PLAIT_STARPU_FIELD(multiformat, i, opencl_ptr)
#define STARPU_MULTIFORMAT_GET_NX(i) PLAIT_STARPU_FIELD(multiformat, i, nx)

#ifdef __cplusplus
}
#endif

#include <starpu_data_dense.h>
#include <starpu_data_sparse.h>

#endif
