#pragma once

#include <cstddef>

#include <plait/plait.hpp>

namespace cholesky {

/// A random symmetric positive definite matrix A in the program's memory. Each entry is a function
/// of its position, so checking a factor needs no second copy.
class Problem {
 public:
  Problem(plait::Runtime& rt, plait::MatrixView<double> memory, std::size_t tile);

  [[nodiscard]] const plait::Tiles<double>& tiles() const { return tiles_; }

  /// Writes the tiles of A on and below the diagonal, and waits for them.
  void generate();

  /// Generates A, factorises it, and returns the seconds that the latter took.
  double time(plait::Place place);

  /// Returns |A x - L L' x| / |A x| for a random x, with L from the memory. That costs O(n^2) and
  /// bounds the residual relative to |A| |x| from above. Throws if rounding cannot explain it.
  double verify();

  /// Floating-point operations in a factorisation.
  [[nodiscard]] double flop() const;

 private:
  template <class F>
  void for_lower_tiles(F function) const;

  plait::Runtime& rt_;
  std::size_t n_;
  std::size_t tile_;
  plait::Tiles<double> tiles_;
};

}  // namespace cholesky
