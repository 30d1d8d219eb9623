// The launch shape of a kernel that strides over its elements.
#pragma once

#include <algorithm>
#include <cstddef>

namespace example {

inline constexpr unsigned block_size = 256;

/// At least one block, because CUDA rejects an empty grid.
inline unsigned blocks_for(std::size_t elements) {
  return static_cast<unsigned>(std::min<std::size_t>(elements / block_size + 1, 1024));
}

__device__ inline std::size_t first_index() { return blockIdx.x * block_size + threadIdx.x; }
__device__ inline std::size_t index_stride() { return gridDim.x * block_size; }

}  // namespace example
