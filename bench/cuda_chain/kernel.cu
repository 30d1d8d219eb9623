#include "kernel.hpp"

#include "work.hpp"

namespace bench {
namespace {

__global__ void mix_into(std::uint64_t* cell, std::uint64_t id) { *cell = mix(*cell, id); }

}  // namespace

void launch_mix(cudaStream_t stream, std::uint64_t* cell, std::uint64_t id) {
  mix_into<<<1, 1, 0, stream>>>(cell, id);
}

}  // namespace bench
