// Vector comparisons turn each 64 bytes into bit masks of where spaces end; shifts and population
// counts do the rest. Highway compiles this file once for each instruction set.
#include "wc/simd_kernel.hpp"

#include <bit>

#include "wc/space_tables.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "wc/simd_kernel.cpp"
#include <hwy/foreach_target.h>  // Must precede highway.h.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace plait::wc::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR

[[maybe_unused]] Counts count(Text text, Window before, Rules rules) {
  return count_bytewise(text.data(), text.size(), before, rules);
}

#else

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<std::uint8_t, 64>;
using Bytes = hn::Vec<Tag>;
using Mask = hn::Mask<Tag>;

/// One bit for each byte of a step, the first byte in the lowest bit.
using Bits = std::uint64_t;
constexpr std::size_t step_bytes = 64;

/// Text is tested for ASCII in groups that are long enough for the branch to cost little.
constexpr std::size_t group_bytes = 8 * step_bytes;

HWY_INLINE Bits to_bits(Mask mask) {
  static_assert(std::endian::native == std::endian::little);
  Bits bits = 0;
  hn::StoreMaskBits(Tag(), mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

HWY_INLINE Mask is(Bytes bytes, std::uint8_t value) { return hn::Eq(bytes, hn::Set(Tag(), value)); }

HWY_INLINE Mask within(Bytes bytes, std::uint8_t low, std::uint8_t high) {
  return hn::Lt(hn::Sub(bytes, hn::Set(Tag(), low)),
                hn::Set(Tag(), static_cast<std::uint8_t>(high - low + 1)));
}

/// The families whose pattern for this position in a character matches each byte.
HWY_INLINE Bytes families(Bytes bytes, const NibbleTables& tables) {
  const Bytes low = hn::And(bytes, hn::Set(Tag(), 0x0F));
  return hn::And(
      hn::TableLookupBytes(hn::LoadDup128(Tag(), tables.low.data()), low),
      hn::TableLookupBytes(hn::LoadDup128(Tag(), tables.high.data()), hn::ShiftRight<4>(bytes)));
}

HWY_INLINE bool is_ascii(const std::uint8_t* group) {
  Bytes all = hn::Zero(Tag());
  for (std::size_t i = 0; i < group_bytes; i += hn::Lanes(Tag()))
    all = hn::Or(all, hn::LoadU(Tag(), group + i));
  return hn::AllTrue(Tag(), within(all, 0, 0x7F));
}

/// Counts one step and returns where its spaces end; `earlier` is that of the step before.
/// With `Utf8` it reads two bytes before `step`.
template <bool Utf8, bool NoBreak>
HWY_INLINE Bits count_step(const std::uint8_t* step, Bits earlier, Counts& counts) {
  Bits one = 0;  // The last bytes of spaces of one, two and three bytes.
  Bits two = 0;
  Bits three = 0;
  for (std::size_t i = 0; i < step_bytes; i += hn::Lanes(Tag())) {
    const Bytes bytes = hn::LoadU(Tag(), step + i);
    counts.lines += hn::CountTrue(Tag(), is(bytes, '\n'));
    Mask spaces = hn::Or(is(bytes, ' '), within(bytes, '\t', '\r'));
    if constexpr (Utf8) {
      constexpr const SpaceTables& tables = space_tables<NoBreak>;
      const Bytes back = hn::LoadU(Tag(), step + i - 1);
      const Bytes last_two = hn::And(families(back, tables[1]), families(bytes, tables[2]));
      const Bytes all = hn::And(families(hn::LoadU(Tag(), step + i - 2), tables[0]), last_two);
      three |= to_bits(hn::Ne(all, hn::Zero(Tag()))) << i;
      if constexpr (NoBreak) two |= to_bits(hn::And(is(back, 0xC2), is(bytes, 0xA0))) << i;
    } else if constexpr (NoBreak) {
      spaces = hn::Or(spaces, is(bytes, 0xA0));
    }
    one |= to_bits(spaces) << i;
  }
  const Bits ends = one | two | three;
  counts.words +=
      hwy::PopCount((one & ~(ends << 1 | earlier >> 63)) | (two & ~(ends << 2 | earlier >> 62)) |
                    (three & ~(ends << 3 | earlier >> 61)));
  return ends;
}

template <bool Utf8, bool NoBreak>
Counts count_as(Text text, Window before) {
  constexpr Rules rules{Utf8, NoBreak};
  if (text.size() < 2 * step_bytes) return count_bytewise(text.data(), text.size(), before, rules);

  // A whole step goes bytewise, so that the others can look back and keep the text's alignment.
  Counts counts = count_bytewise(text.data(), step_bytes, before, rules);
  const Window head = slide(before, text.first(step_bytes));
  Bits ends = 0;
  for (unsigned back = 0; back < 3; ++back)
    if (!in_word(head >> (8 * back), rules)) ends |= Bits{1} << (63 - back);

  std::size_t at = step_bytes;
  for (; at + group_bytes <= text.size(); at += group_bytes) {
    const std::uint8_t* group = text.data() + at;
    if (Utf8 && is_ascii(group)) {
      for (std::size_t i = 0; i < group_bytes; i += step_bytes)
        ends = count_step<false, false>(group + i, ends, counts);
    } else {
      for (std::size_t i = 0; i < group_bytes; i += step_bytes)
        ends = count_step<Utf8, NoBreak>(group + i, ends, counts);
    }
  }
  for (; at + step_bytes <= text.size(); at += step_bytes)
    ends = count_step<Utf8, NoBreak>(text.data() + at, ends, counts);

  counts.bytes = at;
  return counts +
         count_bytewise(text.data() + at, text.size() - at, slide(before, text.first(at)), rules);
}

[[maybe_unused]] Counts count(Text text, Window before, Rules rules) {
  if (rules.utf8)
    return rules.no_break ? count_as<true, true>(text, before)
                          : count_as<true, false>(text, before);
  return rules.no_break ? count_as<false, true>(text, before)
                        : count_as<false, false>(text, before);
}

#endif

}  // namespace
}  // namespace plait::wc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plait::wc {

// Highway's own dispatch lives in its shared library, which in version 1.0 calibrates a timer
// while it loads. That takes several times as long as counting a small file, so ask the compiler.
std::vector<SimdKernel> simd_kernels() {
  std::vector<SimdKernel> kernels;
#if HWY_ARCH_X86_64
  const bool ssse3 = __builtin_cpu_supports("ssse3");
  const bool sse4 = ssse3 && __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("aes") &&
                    __builtin_cpu_supports("pclmul");
  const bool avx2 = sse4 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  if (avx512) kernels.push_back({"avx512", HWY_CHOOSE_AVX3(count)});
  if (avx2) kernels.push_back({"avx2", HWY_CHOOSE_AVX2(count)});
  if (sse4) kernels.push_back({"sse4", HWY_CHOOSE_SSE4(count)});
  if (ssse3) kernels.push_back({"ssse3", HWY_CHOOSE_SSSE3(count)});
  std::erase_if(kernels, [](const SimdKernel& kernel) { return kernel.count == nullptr; });
#endif
  kernels.push_back({"baseline", HWY_STATIC_DISPATCH(count)});
  return kernels;
}

Counts count_simd(Text text, Window before, Rules rules) {
  static const auto best = simd_kernels().front().count;
  return best(text, before, rules);
}

}  // namespace plait::wc
#endif
