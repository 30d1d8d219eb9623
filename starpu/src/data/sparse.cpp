// CSR, BCSR and COO matrices, and their filters.
#include "data/arrays.hpp"
#include "data/datum.hpp"
#include "data/dense.hpp"

using namespace plait::starpu;

namespace {

constexpr std::size_t index_bytes = sizeof(std::uint32_t);

std::size_t entry_bytes(const starpu_csr_interface& m) { return m.elemsize; }
std::size_t entry_bytes(const starpu_bcsr_interface& m) { return m.elemsize * m.r * m.c; }

template <class Matrix>
struct Rows {
  using Interface = Matrix;
  static constexpr const char* letter = "C";
  static std::array<Array, 3> arrays(Matrix& m) {
    return {{{&m.nzval, m.nnz * entry_bytes(m)},
             {static_cast<void*>(&m.colind), m.nnz * index_bytes},
             {static_cast<void*>(&m.rowptr), (m.nrow + std::size_t{1}) * index_bytes}}};
  }
  static void settle(Matrix& m, unsigned node) {
    if (node != STARPU_MAIN_RAM) return;
    m.ram_colind = m.colind;
    m.ram_rowptr = m.rowptr;
  }
};

struct Coordinates {
  using Interface = starpu_coo_interface;
  static constexpr const char* letter = "O";
  static std::array<Array, 3> arrays(Interface& m) {
    return {{{&m.values, m.n_values * m.elemsize},
             {static_cast<void*>(&m.columns), m.n_values * index_bytes},
             {static_cast<void*>(&m.rows), m.n_values * index_bytes}}};
  }
  static void settle(Interface& /*m*/, unsigned /*node*/) {}
};

template <class Matrix>
const Matrix& father_of(const char* call, void* interface, starpu_data_interface_id id) {
  if (id_of(interface) != id) misuse(call, "the data has another interface than this filter cuts");
  return *static_cast<const Matrix*>(interface);
}

template <class Matrix>
void filter_rows(const char* call, starpu_data_interface_id kind, void* father, void* child,
                 unsigned id, unsigned parts) {
  const auto& whole = father_of<Matrix>(call, father, kind);
  if (whole.ram_rowptr == nullptr) misuse(call, "the matrix has no rows in main memory");
  Matrix& part = *static_cast<Matrix*>(child) = whole;
  std::size_t row = 0;
  starpu_filter_nparts_compute_chunk_size_and_offset(whole.nrow, parts, 1, id, 1, &part.nrow, &row);
  part.firstentry = whole.ram_rowptr[row];
  part.nnz = whole.ram_rowptr[row + part.nrow] - part.firstentry;
  const std::size_t skipped = part.firstentry - whole.firstentry;
  part.ram_colind += skipped;
  part.ram_rowptr += row;
  if (whole.rowptr == nullptr) return;
  part.nzval += skipped * entry_bytes(whole);
  part.colind += skipped;
  part.rowptr += row;
}

template <class Form>
constexpr starpu_data_interface_ops sparse(starpu_data_interface_id id, const char* name) noexcept {
  return operations_of<Arrays<Form>>(id, sizeof(typename Form::Interface), name);
}

}  // namespace

constinit starpu_data_interface_ops starpu_interface_csr_ops =
    sparse<Rows<starpu_csr_interface>>(STARPU_CSR_INTERFACE_ID, "STARPU_CSR_INTERFACE");
constinit starpu_data_interface_ops starpu_interface_bcsr_ops =
    sparse<Rows<starpu_bcsr_interface>>(STARPU_BCSR_INTERFACE_ID, "STARPU_BCSR_INTERFACE");
constinit starpu_data_interface_ops starpu_interface_coo_ops =
    sparse<Coordinates>(STARPU_COO_INTERFACE_ID, "STARPU_COO_INTERFACE");

void starpu_csr_data_register(starpu_data_handle_t* handle, int home_node, uint32_t nnz,
                              uint32_t nrow, uintptr_t nzval, uint32_t* colind, uint32_t* rowptr,
                              uint32_t firstentry, size_t elemsize) {
  starpu_csr_interface m{STARPU_CSR_INTERFACE_ID,
                         nnz,
                         nrow,
                         nzval,
                         colind,
                         rowptr,
                         colind,
                         rowptr,
                         firstentry,
                         elemsize};
  register_data(__func__, handle, home_node, &m, &starpu_interface_csr_ops);
}

void starpu_bcsr_data_register(starpu_data_handle_t* handle, int home_node, uint32_t nnz,
                               uint32_t nrow, uintptr_t nzval, uint32_t* colind, uint32_t* rowptr,
                               uint32_t firstentry, uint32_t r, uint32_t c, size_t elemsize) {
  starpu_bcsr_interface m{STARPU_BCSR_INTERFACE_ID,
                          nnz,
                          nrow,
                          nzval,
                          colind,
                          rowptr,
                          colind,
                          rowptr,
                          firstentry,
                          r,
                          c,
                          elemsize};
  register_data(__func__, handle, home_node, &m, &starpu_interface_bcsr_ops);
}

void starpu_coo_data_register(starpu_data_handle_t* handle, int home_node, uint32_t nx, uint32_t ny,
                              uint32_t n_values, uint32_t* columns, uint32_t* rows,
                              uintptr_t values, size_t elemsize) {
  starpu_coo_interface m{
      STARPU_COO_INTERFACE_ID, columns, rows, values, nx, ny, n_values, elemsize};
  register_data(__func__, handle, home_node, &m, &starpu_interface_coo_ops);
}

void starpu_csr_filter_vertical_block(void* father, void* child, starpu_data_filter* /*f*/,
                                      unsigned id, unsigned nparts) {
  filter_rows<starpu_csr_interface>(__func__, STARPU_CSR_INTERFACE_ID, father, child, id, nparts);
}

void starpu_bcsr_filter_vertical_block(void* father, void* child, starpu_data_filter* /*f*/,
                                       unsigned id, unsigned nparts) {
  filter_rows<starpu_bcsr_interface>(__func__, STARPU_BCSR_INTERFACE_ID, father, child, id, nparts);
}

void starpu_bcsr_filter_canonical_block(void* father, void* child, starpu_data_filter* /*f*/,
                                        unsigned id, unsigned /*nparts*/) {
  const auto& whole = father_of<starpu_bcsr_interface>(__func__, father, STARPU_BCSR_INTERFACE_ID);
  if (id >= whole.nnz) misuse(__func__, "the matrix has fewer blocks than the filter has parts");
  const std::size_t bytes = entry_bytes(whole);
  const uintptr_t ptr = whole.nzval == 0 ? 0 : whole.nzval + id * bytes;
  *static_cast<starpu_matrix_interface*>(child) = {
      STARPU_MATRIX_INTERFACE_ID, ptr, ptr, 0, whole.c, whole.r, whole.c, whole.elemsize, bytes};
}

unsigned starpu_bcsr_filter_canonical_block_get_nchildren(starpu_data_filter* /*f*/,
                                                          starpu_data_handle_t handle) {
  return starpu_bcsr_get_nnz(handle);
}

starpu_data_interface_ops* starpu_bcsr_filter_canonical_block_child_ops(starpu_data_filter* /*f*/,
                                                                        unsigned /*child*/) {
  return &starpu_interface_matrix_ops;
}
