// Sparse matrices in compressed rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include <plait/data.hpp>

namespace plait {

/// Row i has `values[k]` in column `columns[k]`, for k from `row_begin(i)` up to `row_end(i)`.
///
/// Tasks can change the values but not the pattern, which is part of the data all the same. So the
/// accesses are `read()`, `update()` and `commute()`; the others are refused.
template <class T, class Index = std::int32_t>
struct CsrView {
  static_assert(std::is_integral_v<Index> && std::is_trivially_copyable_v<T>,
                "plait: a CSR matrix has trivially copyable values and integer indices");

  T* values = nullptr;
  const Index* columns = nullptr;
  /// One for each row, counted from `base`. The usual last entry is left out, because it would
  /// belong to the next block of rows too.
  const Index* row_starts = nullptr;
  std::size_t rows = 0;
  std::size_t cols = 0;
  std::size_t nonzeros = 0;
  std::size_t base = 0;
  std::size_t first_row = 0;  ///< Of a block of rows, within the whole matrix.

  CsrView() = default;

  /// The usual three arrays, with indices from zero. `row_pointers` has `row_count + 1` entries.
  PLAIT_HOST_DEVICE CsrView(T* all_values, const Index* all_columns, const Index* row_pointers,
                            std::size_t row_count, std::size_t col_count)
      : values(all_values + row_pointers[0]),
        columns(all_columns + row_pointers[0]),
        row_starts(row_pointers),
        rows(row_count),
        cols(col_count),
        nonzeros(static_cast<std::size_t>(row_pointers[row_count] - row_pointers[0])),
        base(static_cast<std::size_t>(row_pointers[0])) {}

  template <class Other, class = std::enable_if_t<std::is_same_v<const Other, T>>>
  PLAIT_HOST_DEVICE CsrView(const CsrView<Other, Index>& other)
      : values(other.values),
        columns(other.columns),
        row_starts(other.row_starts),
        rows(other.rows),
        cols(other.cols),
        nonzeros(other.nonzeros),
        base(other.base),
        first_row(other.first_row) {}

  /// `i` may be `rows`.
  [[nodiscard]] PLAIT_HOST_DEVICE std::size_t row_begin(std::size_t i) const {
    return i < rows ? static_cast<std::size_t>(row_starts[i]) - base : nonzeros;
  }
  [[nodiscard]] PLAIT_HOST_DEVICE std::size_t row_end(std::size_t i) const {
    return row_begin(i + 1);
  }

  /// The `count` rows from `first` on, in the same memory.
  [[nodiscard]] PLAIT_HOST_DEVICE CsrView row_block(std::size_t first, std::size_t count) const {
    const std::size_t skipped = row_begin(first);
    CsrView part = *this;
    part.values += skipped;
    part.columns += skipped;
    part.row_starts += first;
    part.rows = count;
    part.nonzeros = row_begin(first + count) - skipped;
    part.base += skipped;
    part.first_row += first;
    return part;
  }
};

template <class T, class Index = std::int32_t>
using Csr = Data<CsrView<T, Index>>;

template <class T, class Index>
struct Layout<CsrView<T, Index>> {
  using View = CsrView<T, Index>;
  using Const = CsrView<const T, Index>;
  using Element = T;
  static constexpr bool has_pattern = true;

  static std::size_t bytes(View view) { return starts_offset(view) + view.rows * sizeof(Index); }

  static View place(View view, void* memory) {
    const auto* const packed = static_cast<const std::byte*>(memory);
    view.values = static_cast<T*>(memory);
    view.columns = reinterpret_cast<const Index*>(packed + columns_offset(view));
    view.row_starts = reinterpret_cast<const Index*>(packed + starts_offset(view));
    return view;
  }

  static void regions(View view, auto&& emit) {
    emit(Region{.data = view.values, .bytes = view.nonzeros * sizeof(T)});
    emit(Region{.data = view.columns,
                .bytes = view.nonzeros * sizeof(Index),
                .offset = columns_offset(view),
                .is_pattern = true});
    emit(Region{.data = view.row_starts,
                .bytes = view.rows * sizeof(Index),
                .offset = starts_offset(view),
                .is_pattern = true});
  }

  /// The members of the view, in their order.
  static void arguments(View view, auto&& emit) {
    emit(view.values);
    emit(view.columns);
    emit(view.row_starts);
    const std::uint64_t sizes[] = {view.rows, view.cols, view.nonzeros, view.base, view.first_row};
    for (const std::uint64_t size : sizes) emit(size);
  }

 private:
  /// OpenCL reaches an inner array through a sub-buffer, whose start a device wants aligned.
  static std::size_t aligned(std::size_t size) { return (size + 1023) / 1024 * 1024; }
  static std::size_t columns_offset(View view) { return aligned(view.nonzeros * sizeof(T)); }
  static std::size_t starts_offset(View view) {
    return columns_offset(view) + aligned(view.nonzeros * sizeof(Index));
  }
};

/// Cuts a matrix into `count` blocks of rows, which line up with a vector's `split(count)`.
template <class T, class Index>
[[nodiscard]] std::vector<Csr<T, Index>> row_blocks(const Csr<T, Index>& matrix,
                                                    std::size_t count) {
  if (count == 0) detail::throw_error("row_blocks() needs at least one block");
  const CsrView<T, Index> whole = matrix.view();
  std::vector<CsrView<T, Index>> parts(count);
  std::size_t first = 0;
  for (std::size_t i = 0; i < count; ++i) {
    parts[i] = whole.row_block(first, whole.rows / count + (i < whole.rows % count ? 1 : 0));
    first += parts[i].rows;
  }
  return matrix.partition(parts);
}

}  // namespace plait
