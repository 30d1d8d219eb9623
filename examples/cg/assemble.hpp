#pragma once

#include "matrix_market.hpp"
#include "sparse_matrix.hpp"

namespace cg {

/// Sums repeated entries and mirrors a triangle. Throws a FileError unless the result is symmetric
/// with a positive diagonal, as every positive definite matrix is.
SparseMatrix assemble(Listing listing);

}  // namespace cg
