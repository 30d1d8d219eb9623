#include "wc/cuda_kernel.hpp"

#include <cub/block/block_reduce.cuh>

namespace plait::wc {
namespace {

constexpr unsigned threads = 256;
constexpr std::size_t thread_bytes = 16;
static_assert(thread_bytes >= sizeof(Window) && Block::capacity % (threads * thread_bytes) == 0);

/// A thread block's three counts each fit 16 bits, so one sum over a 64-bit word gives all.
using Packed = unsigned long long;
static_assert(threads * thread_bytes <= 0xFFFF);

__device__ void add(std::uint64_t& count, Packed field) {
  atomicAdd(reinterpret_cast<unsigned long long*>(&count), field & 0xFFFF);
}

__global__ void __launch_bounds__(threads)
    count_block(const Block* __restrict__ block, Rules rules, Counts* counts) {
  const std::size_t first = (std::size_t{blockIdx.x} * threads + threadIdx.x) * thread_bytes;
  Packed mine = 0;
  if (first < block->size) {
    Window before = block->before;
    if (first != 0)
      for (std::size_t back = sizeof(Window); back > 0; --back)
        before = slide(before, block->text[first - back]);
    const std::size_t left = block->size - first;
    const Counts own = count_bytewise(block->text + first,
                                      left < thread_bytes ? left : thread_bytes, before, rules);
    mine = own.lines | own.words << 16 | own.bytes << 32;
  }

  using Reduce = cub::BlockReduce<Packed, threads>;
  __shared__ Reduce::TempStorage storage;
  const Packed sum = Reduce(storage).Sum(mine);
  if (threadIdx.x == 0 && sum != 0) {
    add(counts->lines, sum);
    add(counts->words, sum >> 16);
    add(counts->bytes, sum >> 32);
  }
}

}  // namespace

void count_cuda(cuda::Context& context, const Block* block, Rules rules, Counts* counts) {
  // The size is in device memory, so the grid covers the capacity.
  constexpr unsigned grid = Block::capacity / (threads * thread_bytes);
  count_block<<<grid, threads, 0, context.stream()>>>(block, rules, counts);
}

}  // namespace plait::wc
