// The rows of Cholesky rates under a cap on GPU memory, for any runtime.
#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <functional>
#include <string>

#include "rows/row.hpp"

namespace bench {

struct MemoryShare {
  std::size_t n = 32768;
  std::size_t tile = 2048;
  std::size_t parts = 3;  ///< The GPU may hold one part in so many.

  /// `rate(cap)` returns operations per second with that many bytes on the GPU; 0 is no cap.
  void compare(const std::function<double(std::size_t)>& rate) const {
    const auto row = [&](const std::string& cap, std::size_t elements, Target target = {}) {
      const double figure = 1e-12 * rate(elements * sizeof(double) / parts);
      report({fmt::format("Cholesky with capped GPU memory: n {}, {}", n, cap),
              figure,
              "TFLOP/s",
              {},
              target});
      return figure;
    };
    const double uncapped = row("no cap", 0);
    row(fmt::format("1/{} of the matrix", parts), n * n,
        n == 32768 && parts == 3 ? bound(0.7 * uncapped) : Target{});
    row(fmt::format("1/{} of its lower tiles", parts), n * (n + tile) / 2);
  }
};

}  // namespace bench
