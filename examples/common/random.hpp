#pragma once

#include <cstdint>

namespace example {

/// The `index`-th number of the SplitMix64 sequence. Having no state, it suits tasks in any order.
constexpr std::uint64_t random_bits(std::uint64_t index) {
  std::uint64_t z = (index + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

/// Uniform in [-1, 1).
constexpr double random_real(std::uint64_t index) {
  return static_cast<double>(static_cast<std::int64_t>(random_bits(index) >> 11)) * 0x1p-52 - 1;
}

}  // namespace example
