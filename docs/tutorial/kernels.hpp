// The tutorial's kernels for the CPU and for CUDA.
#pragma once

#include <plait/cuda.hpp>

#include "heat.hpp"

void diffuse_cuda(plait::cuda::Context& context, In left, In middle, In right, Out next);
void add_up_cuda(plait::cuda::Context& context, In cells, double* total);

inline const plait::Kernel diffuse_anywhere("diffuse", diffuse, PLAIT_CUDA_IMPL(diffuse_cuda));
inline const plait::Kernel add_up_anywhere("add_up", add_up, PLAIT_CUDA_IMPL(add_up_cuda));
