#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <plait/csr.hpp>

namespace cg {

/// A square matrix in compressed rows, with both of its triangles.
struct SparseMatrix {
  std::vector<double> values;
  std::vector<std::int32_t> columns;
  std::vector<std::int32_t> row_pointers{0};

  /// Appends to the row that is not yet ended.
  void add(std::size_t column, double value) {
    columns.push_back(static_cast<std::int32_t>(column));
    values.push_back(value);
  }
  void end_row() { row_pointers.push_back(static_cast<std::int32_t>(values.size())); }

  [[nodiscard]] std::size_t rows() const { return row_pointers.size() - 1; }
  [[nodiscard]] plait::CsrView<const double> view() const {
    return {values.data(), columns.data(), row_pointers.data(), rows(), rows()};
  }
};

/// The five-point Laplacian on a square grid with a fixed boundary.
inline SparseMatrix poisson(std::size_t side) {
  SparseMatrix a;
  for (std::size_t row = 0; row < side * side; ++row) {
    if (row >= side) a.add(row - side, -1);
    if (row % side != 0) a.add(row - 1, -1);
    a.add(row, 4);
    if ((row + 1) % side != 0) a.add(row + 1, -1);
    if (row + side < side * side) a.add(row + side, -1);
    a.end_row();
  }
  return a;
}

}  // namespace cg
