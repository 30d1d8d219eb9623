#pragma once

#include <plait/plait.hpp>

namespace cholesky {

/// Replaces the lower triangle of a symmetric matrix, cut into square tiles, with its Cholesky
/// factor, and waits until that is in the program's memory.
/// Throws if the matrix is not positive definite.
void factorise(plait::Runtime& rt, const plait::Tiles<double>& a, plait::Place place);

}  // namespace cholesky
