// Kernels for the testbed's devices whose arguments are not those of Testbed::submit.
#pragma once

#include "support/cuda_kernels.hpp"
#include "support/opencl_kernels.hpp"
#include "support/testbed.hpp"

namespace plait::test {

/// Submits a kernel whose device side runs the Operation that `describe(args...)` returns.
template <class OnCpu, class Describe, class... Args>
Task submit_own(Testbed& bed, const TaskOptions& options, OnCpu on_cpu, const Describe& describe,
                const Args&... args) {
  const auto with = [&](const auto& impl) {
    return bed.runtime().submit(options, Kernel("own", on_cpu, impl), args...);
  };
  [[maybe_unused]] const auto on_real_device = [describe](auto& context, auto... given) {
    enqueue(context, describe(given...));
  };
#if PLAIT_HAS_CUDA
  if (bed.device().backend == &cuda::backend()) return with(cuda::impl(on_real_device));
#endif
#if PLAIT_HAS_OPENCL
  if (bed.device().backend == &opencl::backend()) return with(opencl::impl(on_real_device));
#endif
  return with(sim::impl(
      [describe](sim::Context& context, auto... given) { context.enqueue(describe(given...)); }));
}

/// A data-parallel task that does to a box of the matrix what Formula::sum does to a lone operand.
Task submit_over_range(Testbed& bed, const TaskOptions& options, const Job& job, Range<2> box,
                       const Matrix<Word>& matrix, Mode mode);

}  // namespace plait::test
