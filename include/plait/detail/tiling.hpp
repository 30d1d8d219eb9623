#pragma once

#include <cstddef>
#include <vector>

namespace plait::detail {

/// How a matrix falls into tiles, whose sides are above zero. Those at the far edges may be
/// smaller.
struct Tiling {
  std::size_t rows;
  std::size_t cols;
  std::size_t tile_rows;
  std::size_t tile_cols;

  [[nodiscard]] std::size_t down() const { return rows / tile_rows + (rows % tile_rows != 0); }
  [[nodiscard]] std::size_t across() const { return cols / tile_cols + (cols % tile_cols != 0); }

  /// Lists `make(first_row, first_col, rows, cols)` for each tile, column by column.
  template <class Make>
  [[nodiscard]] auto list(Make make) const {
    const auto side = [](std::size_t left, std::size_t most) { return left < most ? left : most; };
    std::vector<decltype(make(rows, cols, rows, cols))> tiles;
    for (std::size_t j = 0; j < cols; j += side(cols - j, tile_cols))
      for (std::size_t i = 0; i < rows; i += side(rows - i, tile_rows))
        tiles.push_back(make(i, j, side(rows - i, tile_rows), side(cols - j, tile_cols)));
    return tiles;
  }
};

}  // namespace plait::detail
