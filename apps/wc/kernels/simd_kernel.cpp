// The CPU kernel. Highway compiles this file once for each instruction set.
#include "wc/kernels/simd_kernel.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "wc/kernels/bytewise.hpp"
#include "wc/kernels/shuffle_tables.hpp"

#define HWY_DISABLED_TARGETS PLAIT_SIZELESS_TARGETS
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "wc/kernels/simd_kernel.cpp"
#include <hwy/foreach_target.h>  // Must precede highway.h.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace plait::wc::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

using bytewise::add;

#else

#include "wc/kernels/simd_step.hpp"

#include "wc/kernels/simd_counts.hpp"
#include "wc/kernels/simd_widths.hpp"

inline void add(Text text, const Alphabet& alphabet, Tally& tally) {
  if (text.size() < 2 * step_bytes) return bytewise::add(text, alphabet, tally);

  // A whole step goes bytewise, so that the others can look back and keep the text's alignment.
  bytewise::add(text.first(step_bytes), alphabet, tally);
  const Text steps = text.subspan(step_bytes, (text.size() / step_bytes - 1) * step_bytes);
  add_counts(steps, alphabet.rules(), tally);
  if (alphabet.rules().widths != 0) add_widths(steps, alphabet, tally.widths);
  tally.bytes += steps.size();
  tally.window = slide(tally.window, steps);
  bytewise::add(text.subspan(step_bytes + steps.size()), alphabet, tally);
}

#endif

}  // namespace plait::wc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plait::wc {

std::vector<SimdKernel> simd_kernels() { return PLAIT_SIMD_VERSIONS(add); }

void add_simd(Text text, const Alphabet& alphabet, Tally& tally) {
  static const auto best = simd_kernels().front().code;
  best(text, alphabet, tally);
}

}  // namespace plait::wc
#endif
