#pragma once

#include <plait/matrix_view.hpp>

namespace bench {

/// Replaces the lower triangle of a matrix in host memory with its Cholesky factor, by one cuSOLVER
/// call. Returns the seconds of that call alone, with the matrix already on the device.
double time_resident_potrf(plait::MatrixView<double> host);

}  // namespace bench
