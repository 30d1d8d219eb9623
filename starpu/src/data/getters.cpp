// starpu_KIND_get_FIELD and starpu_KIND_get_local_FIELD.
#include "data/datum.hpp"
#include "data/dense.hpp"
#include "data/operations.hpp"

namespace plait::starpu {

void* host_interface(const char* call, starpu_data_handle_t handle, starpu_data_interface_id id) {
  Datum& data = datum(call, handle);
  if (data.ops->interfaceid != id) misuse(call, "the handle has another interface");
  return data.interface_on(STARPU_MAIN_RAM);
}

void* local_interface(const char* call, starpu_data_handle_t handle, starpu_data_interface_id id) {
  host_interface(call, handle, id);
  return starpu_data_get_interface_on_node(handle, starpu_worker_get_local_memory_node());
}

}  // namespace plait::starpu

#define GETTER(kind, name, field, where)                                                    \
  decltype(starpu_##kind##_interface::field) starpu_##kind##_get_##name(                    \
      starpu_data_handle_t handle) {                                                        \
    return PLAIT_STARPU_FIELD(                                                              \
        kind, plait::starpu::where##_interface(__func__, handle, plait::starpu::ids::kind), \
        field);                                                                             \
  }
#define SHAPE(kind, field) GETTER(kind, field, field, host)
#define LOCAL(kind, field) GETTER(kind, local_##field, field, local)
#define DENSE(kind) SHAPE(kind, elemsize) LOCAL(kind, ptr)
#define SPARSE(kind)    \
  SHAPE(kind, elemsize) \
  SHAPE(kind, nnz)      \
  SHAPE(kind, nrow)     \
  SHAPE(kind, firstentry) LOCAL(kind, nzval) LOCAL(kind, colind) LOCAL(kind, rowptr)

// clang-format off
DENSE(variable)
DENSE(vector) SHAPE(vector, nx) SHAPE(vector, allocsize)
DENSE(matrix) SHAPE(matrix, nx) SHAPE(matrix, ny) SHAPE(matrix, allocsize) LOCAL(matrix, ld)
DENSE(block) SHAPE(block, nx) SHAPE(block, ny) SHAPE(block, nz) LOCAL(block, ldy) LOCAL(block, ldz)
DENSE(tensor) SHAPE(tensor, nx) SHAPE(tensor, ny) SHAPE(tensor, nz) SHAPE(tensor, nt)
LOCAL(tensor, ldy) LOCAL(tensor, ldz) LOCAL(tensor, ldt)
DENSE(ndim) SHAPE(ndim, ndim) SHAPE(ndim, nn) LOCAL(ndim, ldn)
SPARSE(csr)
SPARSE(bcsr) SHAPE(bcsr, r) SHAPE(bcsr, c)
// clang-format on

#undef GETTER
#undef SHAPE
#undef LOCAL
#undef DENSE
#undef SPARSE
