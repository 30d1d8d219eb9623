#pragma once

#include <cstddef>

#include <plait/plait.hpp>

#include "kernels.hpp"

namespace cg {

struct Settings {
  plait::Place place;
  std::size_t blocks;
  std::size_t batch;  ///< Iterations in one launch.
  std::size_t max_iterations;
  double tolerance;  ///< For |r| / |b|.
};

/// Runs conjugate gradients on A x = b from x = 0, and returns how they ended.
State solve(plait::Runtime& rt, Rows matrix, In b, Out solution, const Settings& settings);

}  // namespace cg
