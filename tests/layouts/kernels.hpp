// What the layout tests run on every kind of hardware.
#pragma once

#include <cstddef>

#include <plait/array.hpp>
#include <plait/csr.hpp>
#include <plait/cuda.hpp>

namespace plait::test {

/// Adds to each element a number that spells its position.
PLAIT_HOST_DEVICE inline void stamp(BlockView<int> a) {
  for (std::size_t k = 0; k < a.extent(2); ++k)
    for (std::size_t j = 0; j < a.extent(1); ++j)
      for (std::size_t i = 0; i < a.extent(0); ++i)
        a(i, j, k) += static_cast<int>(1000 + 100 * i + 10 * j + k);
}

PLAIT_HOST_DEVICE inline void stamp(CsrView<double> a) {
  for (std::size_t i = 0; i < a.rows; ++i)
    for (std::size_t k = a.row_begin(i); k < a.row_end(i); ++k)
      a.values[k] += static_cast<double>(100 * (a.first_row + i)) + 10 * a.columns[k];
}

template <class View>
void stamp_cuda(cuda::Context& context, View view);

}  // namespace plait::test
