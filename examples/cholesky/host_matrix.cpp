#include "host_matrix.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <cstdlib>

#include "common/program.hpp"

namespace cholesky {

HostMatrix::HostMatrix(std::size_t n, bool pin) {
  // Columns are an odd number of 256-byte blocks apart. With a power of two, all columns of a tile
  // would compete for the same cache sets.
  constexpr std::size_t block = 256 / sizeof(double);
  const std::size_t ld = ((n + block - 1) / block | 1) * block;
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const std::size_t bytes = (ld * n * sizeof(double) + huge_page - 1) / huge_page * huge_page;
  memory_.reset(static_cast<double*>(std::aligned_alloc(huge_page, bytes)));
  example::require(memory_ != nullptr, fmt::format("no memory for a matrix of {} bytes", bytes));
  // A tile has a piece in each of many pages, and both CPU and GPU have to look those up.
  madvise(memory_.get(), bytes, MADV_HUGEPAGE);
  if (pin) pinned_.emplace(memory_.get(), bytes);
  view_ = {memory_.get(), n, n, ld};
}

void HostMatrix::Free::operator()(double* memory) const { std::free(memory); }

}  // namespace cholesky
