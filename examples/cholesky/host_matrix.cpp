#include "host_matrix.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "common/program.hpp"

namespace cholesky {

HostMatrix::HostMatrix(std::size_t n, bool pin) {
  // Columns are an odd number of 256-byte blocks apart. With a power of two, all columns of a tile
  // would compete for the same cache sets.
  constexpr std::size_t block = 256 / sizeof(double);
  const std::size_t ld = ((n + block - 1) / block | 1) * block;
  const std::size_t bytes = ld * n * sizeof(double);
  memory_.reset(static_cast<double*>(std::aligned_alloc(block * sizeof(double), bytes)));
  example::require(memory_ != nullptr, fmt::format("no memory for a matrix of {} bytes", bytes));
  if (pin) pinned_.emplace(memory_.get(), bytes);
  view_ = {memory_.get(), n, n, ld};
}

void HostMatrix::Free::operator()(double* memory) const { std::free(memory); }

}  // namespace cholesky
