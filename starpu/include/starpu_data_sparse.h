/* Sparse matrices. On OpenCL each array is a cl_mem. */
#include <starpu.h>

#ifndef PLAIT_STARPU_DATA_SPARSE_H
#define PLAIT_STARPU_DATA_SPARSE_H

#ifdef __cplusplus
extern "C" {
#endif

struct starpu_csr_interface {
  enum starpu_data_interface_id id;
  uint32_t nnz;
  uint32_t nrow;
  uintptr_t nzval;
  uint32_t* colind;
  uint32_t* rowptr;
  uint32_t* ram_colind;
  uint32_t* ram_rowptr;
  uint32_t firstentry;
  size_t elemsize;
};
extern struct starpu_data_interface_ops starpu_interface_csr_ops;
void starpu_csr_data_register(starpu_data_handle_t* handle, int home_node, uint32_t nnz,
                              uint32_t nrow, uintptr_t nzval, uint32_t* colind, uint32_t* rowptr,
                              uint32_t firstentry, size_t elemsize);
uint32_t starpu_csr_get_nnz(starpu_data_handle_t handle);
uint32_t starpu_csr_get_nrow(starpu_data_handle_t handle);
uint32_t starpu_csr_get_firstentry(starpu_data_handle_t handle);
uintptr_t starpu_csr_get_local_nzval(starpu_data_handle_t handle);
uint32_t* starpu_csr_get_local_colind(starpu_data_handle_t handle);
uint32_t* starpu_csr_get_local_rowptr(starpu_data_handle_t handle);
size_t starpu_csr_get_elemsize(starpu_data_handle_t handle);
#define STARPU_CSR_GET_NNZ(i) PLAIT_STARPU_FIELD(csr, i, nnz)
#define STARPU_CSR_GET_NROW(i) PLAIT_STARPU_FIELD(csr, i, nrow)
#define STARPU_CSR_GET_NZVAL(i) PLAIT_STARPU_FIELD(csr, i, nzval)
#define STARPU_CSR_GET_NZVAL_DEV_HANDLE(i) PLAIT_STARPU_FIELD(csr, i, nzval)
#define STARPU_CSR_GET_COLIND(i) PLAIT_STARPU_FIELD(csr, i, colind)
#define STARPU_CSR_GET_COLIND_DEV_HANDLE(i) PLAIT_STARPU_FIELD(csr, i, colind)
#define STARPU_CSR_GET_RAM_COLIND(i) PLAIT_STARPU_FIELD(csr, i, ram_colind)
#define STARPU_CSR_GET_ROWPTR(i) PLAIT_STARPU_FIELD(csr, i, rowptr)
#define STARPU_CSR_GET_ROWPTR_DEV_HANDLE(i) PLAIT_STARPU_FIELD(csr, i, rowptr)
#define STARPU_CSR_GET_RAM_ROWPTR(i) PLAIT_STARPU_FIELD(csr, i, ram_rowptr)
#define STARPU_CSR_GET_FIRSTENTRY(i) PLAIT_STARPU_FIELD(csr, i, firstentry)
#define STARPU_CSR_GET_ELEMSIZE(i) PLAIT_STARPU_FIELD(csr, i, elemsize)
#define STARPU_CSR_GET_OFFSET 0

/* As CSR, with blocks of r by c elements for entries. */
struct starpu_bcsr_interface {
  enum starpu_data_interface_id id;
  uint32_t nnz;
  uint32_t nrow;
  uintptr_t nzval;
  uint32_t* colind;
  uint32_t* rowptr;
  uint32_t* ram_colind;
  uint32_t* ram_rowptr;
  uint32_t firstentry;
  uint32_t r;
  uint32_t c;
  size_t elemsize;
};
extern struct starpu_data_interface_ops starpu_interface_bcsr_ops;
void starpu_bcsr_data_register(starpu_data_handle_t* handle, int home_node, uint32_t nnz,
                               uint32_t nrow, uintptr_t nzval, uint32_t* colind, uint32_t* rowptr,
                               uint32_t firstentry, uint32_t r, uint32_t c, size_t elemsize);
uint32_t starpu_bcsr_get_nnz(starpu_data_handle_t handle);
uint32_t starpu_bcsr_get_nrow(starpu_data_handle_t handle);
uint32_t starpu_bcsr_get_firstentry(starpu_data_handle_t handle);
uintptr_t starpu_bcsr_get_local_nzval(starpu_data_handle_t handle);
uint32_t* starpu_bcsr_get_local_colind(starpu_data_handle_t handle);
uint32_t* starpu_bcsr_get_local_rowptr(starpu_data_handle_t handle);
size_t starpu_bcsr_get_elemsize(starpu_data_handle_t handle);
uint32_t starpu_bcsr_get_r(starpu_data_handle_t handle);
uint32_t starpu_bcsr_get_c(starpu_data_handle_t handle);
#define STARPU_BCSR_GET_NNZ(i) PLAIT_STARPU_FIELD(bcsr, i, nnz)
#define STARPU_BCSR_GET_NROW(i) PLAIT_STARPU_FIELD(bcsr, i, nrow)
#define STARPU_BCSR_GET_NZVAL(i) PLAIT_STARPU_FIELD(bcsr, i, nzval)
#define STARPU_BCSR_GET_NZVAL_DEV_HANDLE(i) PLAIT_STARPU_FIELD(bcsr, i, nzval)
#define STARPU_BCSR_GET_COLIND(i) PLAIT_STARPU_FIELD(bcsr, i, colind)
#define STARPU_BCSR_GET_COLIND_DEV_HANDLE(i) PLAIT_STARPU_FIELD(bcsr, i, colind)
#define STARPU_BCSR_GET_RAM_COLIND(i) PLAIT_STARPU_FIELD(bcsr, i, ram_colind)
#define STARPU_BCSR_GET_ROWPTR(i) PLAIT_STARPU_FIELD(bcsr, i, rowptr)
#define STARPU_BCSR_GET_ROWPTR_DEV_HANDLE(i) PLAIT_STARPU_FIELD(bcsr, i, rowptr)
#define STARPU_BCSR_GET_RAM_ROWPTR(i) PLAIT_STARPU_FIELD(bcsr, i, ram_rowptr)
#define STARPU_BCSR_GET_FIRSTENTRY(i) PLAIT_STARPU_FIELD(bcsr, i, firstentry)
#define STARPU_BCSR_GET_ELEMSIZE(i) PLAIT_STARPU_FIELD(bcsr, i, elemsize)
#define STARPU_BCSR_GET_R(i) PLAIT_STARPU_FIELD(bcsr, i, r)
#define STARPU_BCSR_GET_C(i) PLAIT_STARPU_FIELD(bcsr, i, c)
#define STARPU_BCSR_GET_OFFSET 0

struct starpu_coo_interface {
  enum starpu_data_interface_id id;
  uint32_t* columns;
  uint32_t* rows;
  uintptr_t values;
  uint32_t nx;
  uint32_t ny;
  uint32_t n_values;
  size_t elemsize;
};
extern struct starpu_data_interface_ops starpu_interface_coo_ops;
void starpu_coo_data_register(starpu_data_handle_t* handle, int home_node, uint32_t nx, uint32_t ny,
                              uint32_t n_values, uint32_t* columns, uint32_t* rows,
                              uintptr_t values, size_t elemsize);
#define STARPU_COO_GET_COLUMNS(i) PLAIT_STARPU_FIELD(coo, i, columns)
#define STARPU_COO_GET_COLUMNS_DEV_HANDLE(i) PLAIT_STARPU_FIELD(coo, i, columns)
#define STARPU_COO_GET_ROWS(i) PLAIT_STARPU_FIELD(coo, i, rows)
#define STARPU_COO_GET_ROWS_DEV_HANDLE(i) PLAIT_STARPU_FIELD(coo, i, rows)
#define STARPU_COO_GET_VALUES(i) PLAIT_STARPU_FIELD(coo, i, values)
#define STARPU_COO_GET_VALUES_DEV_HANDLE(i) PLAIT_STARPU_FIELD(coo, i, values)
#define STARPU_COO_GET_NX(i) PLAIT_STARPU_FIELD(coo, i, nx)
#define STARPU_COO_GET_NY(i) PLAIT_STARPU_FIELD(coo, i, ny)
#define STARPU_COO_GET_NVALUES(i) PLAIT_STARPU_FIELD(coo, i, n_values)
#define STARPU_COO_GET_ELEMSIZE(i) PLAIT_STARPU_FIELD(coo, i, elemsize)
#define STARPU_COO_GET_OFFSET 0

#ifdef __cplusplus
}
#endif

#endif
