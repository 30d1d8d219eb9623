#include "problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "common/program.hpp"
#include "common/random.hpp"
#include "common/timing.hpp"
#include "factorise.hpp"
#include "kernels.hpp"

namespace cholesky {
namespace {

/// Where a tile lies in the matrix.
struct Window {
  std::size_t n;
  std::size_t row;
  std::size_t col;

  /// The first row of the tile's column `j` that is on or below the diagonal.
  [[nodiscard]] std::size_t top(std::size_t j) const { return row == col ? j : 0; }

  /// The random part has a norm near 1.15 sqrt(n). A diagonal of just that order makes A positive
  /// definite without drowning the other entries, so that an error in any tile shows.
  [[nodiscard]] double entry(std::size_t i, std::size_t j) const {
    const std::size_t low = std::min(row + i, col + j);
    const std::size_t high = std::max(row + i, col + j);
    const double random = example::random_real(high * n + low);
    return low == high ? random + 2 * std::sqrt(static_cast<double>(n)) + 2 : random;
  }
};

void fill(Window at, Tile a) {
  for (std::size_t j = 0; j < a.cols; ++j)
    for (std::size_t i = 0; i < a.rows; ++i) a(i, j) = at.entry(i, j);
}

/// y += A x, for one tile and its mirror image.
void add_a_times(Window at, std::size_t rows, std::size_t cols, std::span<const double> x,
                 std::span<double> y) {
  for (std::size_t j = 0; j < cols; ++j) {
    double mirrored = 0;
    for (std::size_t i = 0; i < rows; ++i) {
      const double entry = at.entry(i, j);
      y[at.row + i] += entry * x[at.col + j];
      mirrored += entry * x[at.row + i];
    }
    if (at.row != at.col) y[at.col + j] += mirrored;
  }
}

/// y += L' x, for one tile.
void add_lt_times(Window at, ConstTile l, std::span<const double> x, std::span<double> y) {
  for (std::size_t j = 0; j < l.cols; ++j) {
    double sum = 0;
    for (std::size_t i = at.top(j); i < l.rows; ++i) sum += l(i, j) * x[at.row + i];
    y[at.col + j] += sum;
  }
}

/// y += L x, for one tile.
void add_l_times(Window at, ConstTile l, std::span<const double> x, std::span<double> y) {
  for (std::size_t j = 0; j < l.cols; ++j)
    for (std::size_t i = at.top(j); i < l.rows; ++i) y[at.row + i] += l(i, j) * x[at.col + j];
}

double relative_distance(std::span<const double> value, std::span<const double> reference) {
  double distance = 0;
  double length = 0;
  for (std::size_t i = 0; i < value.size(); ++i) {
    distance += (value[i] - reference[i]) * (value[i] - reference[i]);
    length += reference[i] * reference[i];
  }
  return std::sqrt(distance / length);
}

}  // namespace

Problem::Problem(plait::Runtime& rt, plait::MatrixView<double> memory, std::size_t tile)
    : rt_(rt), n_(memory.rows), tile_(tile), tiles_(rt.data(memory).tile(tile, tile)) {}

template <class F>
void Problem::for_lower_tiles(F function) const {
  for (std::size_t j = 0; j < tiles_.cols(); ++j)
    for (std::size_t i = j; i < tiles_.rows(); ++i)
      function(Window{n_, i * tile_, j * tile_}, tiles_(i, j));
}

void Problem::generate() {
  for_lower_tiles([&](Window at, const auto& tile) { rt_.submit(fill, at, tile.write()); });
  rt_.wait();
}

double Problem::time(plait::Place place) {
  generate();
  return example::seconds([&] { factorise(rt_, tiles_, place); });
}

double Problem::verify() {
  std::vector<double> xs(n_);
  for (std::size_t i = 0; i < n_; ++i) xs[i] = example::random_real(~std::uint64_t{i});
  std::vector<double> axs(n_);
  std::vector<double> ltxs(n_);
  std::vector<double> lltxs(n_);
  const auto sum_into = [&](std::span<double> zeros) {
    return rt_.data(zeros).reduce_with(0.0, std::plus{});
  };
  const auto x = rt_.data(std::span(xs));
  const auto ax = sum_into(axs);
  const auto ltx = sum_into(ltxs);
  const auto lltx = sum_into(lltxs);

  for_lower_tiles([&](Window at, const auto& l) {
    rt_.submit(add_a_times, at, l.rows(), l.cols(), x.read(), ax.reduce());
    rt_.submit(add_lt_times, at, l.read(), x.read(), ltx.reduce());
  });
  for_lower_tiles([&](Window at, const auto& l) {
    rt_.submit(add_l_times, at, l.read(), ltx.read(), lltx.reduce());
  });
  rt_.wait();

  const double residual = relative_distance(lltxs, axs);
  example::require(residual < 1e-12, fmt::format("wrong factor: residual {:.1e}", residual));
  return residual;
}

double Problem::flop() const { return std::pow(static_cast<double>(n_), 3) / 3; }

}  // namespace cholesky
