#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include <plait/matrix_view.hpp>

namespace bench {

/// Enqueues `element = 3 * element + amount` for all elements. It takes at most 65,535 columns.
void launch_step(cudaStream_t stream, plait::MatrixView<std::uint32_t> matrix,
                 std::uint32_t amount);

}  // namespace bench
