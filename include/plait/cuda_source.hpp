// CUDA kernels that are compiled at run time. This header needs neither nvcc nor a toolkit.
#pragma once

#include <memory>

#include <plait/cuda.hpp>
#include <plait/source.hpp>

namespace plait::detail {
std::unique_ptr<Module> build_cuda(const Source& source, int device);
std::unique_ptr<Module> build_ptx(const Source& source, int device);
}  // namespace plait::detail

namespace plait::cuda {

/// Kernels in CUDA C++, declared `extern "C" __global__`. The first build loads NVRTC.
using Program = SourceProgram<Context, detail::build_cuda>;

/// Kernels in PTX, which the driver compiles. It takes no options.
using Ptx = SourceProgram<Context, detail::build_ptx>;

}  // namespace plait::cuda
