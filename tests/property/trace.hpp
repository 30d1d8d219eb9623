#pragma once

#include <cstdlib>
#include <iostream>

namespace plait::test {

/// Prints one step of a random program if PLAIT_TEST_TRACE is set.
void trace(const auto&... words) {
  static const bool wanted = std::getenv("PLAIT_TEST_TRACE") != nullptr;
  if (wanted) ((std::cerr << words << ' '), ...) << '\n';
}

}  // namespace plait::test
