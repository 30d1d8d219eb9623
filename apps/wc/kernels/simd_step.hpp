// How a CPU holds 64 bytes for rules.h. This file and the other two of simd_kernel.cpp have no
// guard, since that includes them once for each instruction set.

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<U8, 64>;
using Bytes = hn::Vec<Tag>;
using Bits = hn::Mask<Tag>;
using Marks = U64;

/// A step's kernels read up to three bytes before it.
inline constexpr std::size_t step_bytes = 64;

HWY_INLINE Bits operator&(Bits a, Bits b) { return hn::And(a, b); }
HWY_INLINE Bits operator|(Bits a, Bits b) { return hn::Or(a, b); }
HWY_INLINE Bits operator~(Bits a) { return hn::Not(a); }
HWY_INLINE U32 ones(Marks marks) { return static_cast<U32>(hwy::PopCount(marks)); }

HWY_INLINE Bits is(Bytes bytes, U8 value) { return hn::Eq(bytes, hn::Set(Tag(), value)); }

/// Signed, which every instruction set compares at once. The range moves to the lowest values.
HWY_INLINE Bits within(Bytes bytes, U8 low, U8 high) {
  const hn::RebindToSigned<Tag> tag;
  const auto moved = hn::BitCast(tag, hn::Add(bytes, hn::Set(Tag(), static_cast<U8>(0x80 - low))));
  return hn::RebindMask(Tag(),
                        hn::Lt(moved, hn::Set(tag, static_cast<std::int8_t>(high - low - 127))));
}

using StepWidths = LineWidths;
using Column = U64;

#define WC_RULE HWY_INLINE
#include "wc/kernels/rules.h"
#undef WC_RULE

HWY_INLINE Bytes load(const U8* at) { return hn::LoadU(Tag(), at); }

HWY_INLINE Marks to_marks(Bits bits) {
  static_assert(std::endian::native == std::endian::little);
  Marks marks = 0;
  hn::StoreMaskBits(Tag(), bits, reinterpret_cast<U8*>(&marks));
  return marks;
}

/// The marks of a step, from a rule for each of its vectors.
template <Bits (*Rule)(Bytes)>
HWY_INLINE Marks mark(const U8* step) {
  Marks marks = 0;
  for (std::size_t i = 0; i < step_bytes; i += hn::Lanes(Tag()))
    marks |= to_marks(Rule(load(step + i))) << i;
  return marks;
}

template <U8 Low, U8 High = Low>
HWY_INLINE Bits among(Bytes bytes) {
  return Low == High ? is(bytes, Low) : within(bytes, Low, High);
}

HWY_INLINE Bytes by_nibble(const NibbleTable& table, Bytes nibbles) {
  return hn::TableLookupBytes(hn::LoadDup128(Tag(), table.data()), nibbles);
}

HWY_INLINE Bytes low_nibbles(Bytes bytes) { return hn::And(bytes, hn::Set(Tag(), 0x0F)); }

/// Where the three bytes from a position on are in the tables.
HWY_INLINE Bits in_a_family(const U8* at, const FamilyTables& tables) {
  Bytes families = hn::Set(Tag(), 0xFF);
  for (const NibbleTables& table : tables) {
    const Bytes bytes = load(at++);
    families = hn::And(families, hn::And(by_nibble(table.low, low_nibbles(bytes)),
                                         by_nibble(table.high, hn::ShiftRight<4>(bytes))));
  }
  return hn::Ne(families, hn::Zero(Tag()));
}

HWY_INLINE Marks multibyte_ends(const U8* step) {
  Marks marks = 0;
  for (std::size_t i = 0; i < step_bytes; i += hn::Lanes(Tag()))
    marks |= to_marks(in_a_family(step + i - 3, character_tables) & continuation(load(step + i)))
             << i;
  return marks;
}
