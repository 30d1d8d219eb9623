#pragma once

#include <span>

#include <plait/cuda.hpp>

/// Adds the dot product of `x` and `y` to `*sum`. All three are in device memory.
void dot_cuda(plait::cuda::Context& context, std::span<const double> x, std::span<const double> y,
              double* sum);
