#pragma once

#include <cstddef>
#include <type_traits>

#ifdef __CUDACC__
#define PLAIT_HOST_DEVICE __host__ __device__
#else
#define PLAIT_HOST_DEVICE
#endif

namespace plait {

/// A column-major matrix, as BLAS has it: element (i, j) is `data[i + j * ld]`.
/// For a row-major array, swap the roles of rows and columns.
template <class T>
struct MatrixView {
  T* data = nullptr;
  std::size_t rows = 0;
  std::size_t cols = 0;
  std::size_t ld = 0;  ///< Elements from one column to the next. It can differ between devices.

  MatrixView() = default;
  PLAIT_HOST_DEVICE MatrixView(T* first, std::size_t row_count, std::size_t col_count,
                               std::size_t stride)
      : data(first), rows(row_count), cols(col_count), ld(stride) {}
  PLAIT_HOST_DEVICE MatrixView(T* first, std::size_t row_count, std::size_t col_count)
      : MatrixView(first, row_count, col_count, row_count) {}

  template <class Other, class = std::enable_if_t<std::is_same_v<const Other, T>>>
  PLAIT_HOST_DEVICE MatrixView(const MatrixView<Other>& other)
      : MatrixView(other.data, other.rows, other.cols, other.ld) {}

  PLAIT_HOST_DEVICE T& operator()(std::size_t i, std::size_t j) const { return data[i + j * ld]; }
};

}  // namespace plait
