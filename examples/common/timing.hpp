#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace example {

/// The wall-clock time that a call takes.
template <class F>
double seconds(F&& function) {
  const auto start = std::chrono::steady_clock::now();
  function();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return (samples.at(samples.size() / 2) + samples.at((samples.size() - 1) / 2)) / 2;
}

}  // namespace example
