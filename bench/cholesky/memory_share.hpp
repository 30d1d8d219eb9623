// The table of Cholesky rates under a cap on GPU memory, for any runtime.
#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdio>
#include <functional>
#include <string_view>

#include "verdict.hpp"

namespace bench {

struct MemoryShare {
  std::size_t n = 32768;
  std::size_t tile = 2048;
  std::size_t parts = 3;  ///< The GPU may hold one part in so many.

  /// `rate(cap)` returns operations per second with that many bytes on the GPU; 0 is no cap.
  void compare(std::string_view runtime, bool judged,
               const std::function<double(std::size_t)>& rate) const {
    fmt::print("{}, n {}, tile {}. Median TFLOP/s.\n{:24}{:>7}{:>7}{:>7}\n", runtime, n, tile,
               "GPU memory", "MiB", "rate", "share");
    const double uncapped = rate(0);
    fmt::print("{:31}{:7.1f}\n", "uncapped", uncapped * 1e-12);
    const auto row = [&](std::string_view whole, std::size_t elements, bool has_target) {
      std::fflush(stdout);
      const std::size_t cap = elements * sizeof(double) / parts;
      const double capped = rate(cap);
      fmt::print("{:24}{:7}{:7.1f}{:6.0f}%", fmt::format("1/{} of the {}", parts, whole), cap >> 20,
                 capped * 1e-12, 100 * capped / uncapped);
      if (has_target && n == 32768 && parts == 3)
        fmt::print("  target 70%: {}", verdict(capped >= 0.7 * uncapped));
      fmt::print("\n");
    };
    row("matrix", n * n, judged);
    row("lower tiles", n * (n + tile) / 2, false);
  }
};

}  // namespace bench
