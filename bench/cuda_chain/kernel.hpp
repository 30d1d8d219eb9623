#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

namespace bench {

/// Enqueues `*cell = mix(*cell, id)`, on one thread.
void launch_mix(cudaStream_t stream, std::uint64_t* cell, std::uint64_t id);

}  // namespace bench
