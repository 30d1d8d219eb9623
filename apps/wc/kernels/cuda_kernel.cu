#include "wc/kernels/device_kernels.hpp"

#define WC_RULE __device__ __forceinline__
#define WC_UNROLL _Pragma("unroll")
#define WC_NO_UNROLL _Pragma("unroll 1")
#define WC_GLOBAL
#define WC_LOCAL
#define WC_NOTHING \
  {}

namespace plait::wc::gpu {
namespace {

WC_RULE U32 ones(U32 marks) { return __popc(marks); }
WC_RULE U32 pick_bytes(U32 a, U32 b, U32 digits) { return __byte_perm(a, b, digits); }
WC_RULE U32 thread_in_group() { return threadIdx.x; }
WC_RULE void wait_for_group() { __syncthreads(); }
WC_RULE void raise_to(U32* shared, U32 least) { atomicMax(shared, least); }
WC_RULE U32 count_up(U32* shared) { return atomicAdd(shared, 1); }

/// The compiler would spend two or three instructions on a constant mask.
WC_RULE U32 choose(U32 mask, U32 a, U32 b) {
  U32 chosen;
  asm("lop3.b32 %0, %1, %2, %3, 0xE4;" : "=r"(chosen) : "r"(a), "r"(b), "r"(mask));
  return chosen;
}

/// Left alone, the compiler makes long chains that share little, with a fifth more instructions.
WC_RULE U32 as_it_is(U32 bits) {
  asm("" : "+r"(bits));
  return bits;
}

#include "wc/kernels/planes.h"
#include "wc/kernels/rules.h"

/// The hint brings the thread's next steps into the level 2 cache.
WC_RULE Bytes load_aligned(const U8* step) {
  Bytes bytes;
  WC_UNROLL
  for (int i = 0; i < 8; i += 4) {
    U32* word = bytes.word + i;
    asm("ld.global.nc.L2::128B.v4.u32 {%0, %1, %2, %3}, [%4];"
        : "=r"(word[0]), "=r"(word[1]), "=r"(word[2]), "=r"(word[3])
        : "l"(step + 4 * i));
  }
  return bytes;
}

// clang-format off
#include "wc/kernels/run.h"
#include "wc/kernels/device.h"
// clang-format on

/// Without widths the kernel needs far fewer registers. With them, only the seldom look-ups would
/// use more than six groups leave each other.
template <bool Widths>
__global__ void __launch_bounds__(group_threads, 6)
    tally_text(const U8* buffer, Share share, Rules rules, const U8* widths, const Tally* so_far,
               Tally* parts) {
  __shared__ Group group;
  rules.widths = Widths;
  tally_group(blockIdx.x, buffer, share, rules, widths, so_far, parts, &group);
}

__global__ void __launch_bounds__(group_threads)
    finish_text(const U8* buffer, Share share, const Tally* parts, Tally* so_far) {
  __shared__ Tally shared[group_threads];
  join_parts(buffer, share, parts, so_far, shared);
}

}  // namespace

void add_cuda(cuda::Context& context, Text text, Rules rules, Text widths, std::span<Tally> parts,
              Tally* so_far) {
  const std::size_t begin = reinterpret_cast<std::uintptr_t>(text.data()) % step_bytes;
  const U8* buffer = text.data() - begin;
  const Share share = share_out(begin, text.size());
  const auto kernel = rules.widths ? tally_text<true> : tally_text<false>;
  kernel<<<share.groups, group_threads, 0, context.stream()>>>(buffer, share, rules, widths.data(),
                                                               so_far, parts.data());
  finish_text<<<1, group_threads, 0, context.stream()>>>(buffer, share, parts.data(), so_far);
}

}  // namespace plait::wc::gpu
