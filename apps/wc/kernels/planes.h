// How a GPU thread holds 32 bytes for rules.h: as eight words, one for each bit of a byte. One
// logical instruction then works on 32 positions, whatever the script, and without a branch.
//
// Needs WC_RULE, WC_UNROLL, `choose(mask, a, b)`, which takes the mask's bits from a,
// `pick_bytes(a, b, digits)`, in which each hexadecimal digit selects one of the eight bytes, and
// `as_it_is(bits)`, which may keep the compiler from regrouping an expression.

/// Before `to_planes`, the bytes as they lie in memory.
struct Planes {
  U32 word[8];
};
typedef struct Planes Bytes;
typedef U32 Bits;
typedef U32 Marks;

/// A run is far too short to need more bits.
typedef U32 Column;
typedef struct {
  struct {
    Column plain;
    Column tabbed;
  } head;
  Column broken;
  Column longest;
  Column tail;
} StepWidths;

/// Swaps one bit of the words' index with one bit of the position in a word.
WC_RULE Bytes exchange(Bytes bytes, int distance, int shift, U32 lower) {
  WC_UNROLL
  for (int i = 0; i < 8; ++i) {
    if ((i & distance) != 0) continue;
    const U32 a = bytes.word[i];
    const U32 b = bytes.word[i | distance];
    if (shift < 8) {
      bytes.word[i] = choose(lower, a, b << shift);
      bytes.word[i | distance] = choose(lower, a >> shift, b);
    } else {
      bytes.word[i] = pick_bytes(a, b, shift == 8 ? 0x6240 : 0x5410);
      bytes.word[i | distance] = pick_bytes(a, b, shift == 8 ? 0x7351 : 0x7632);
    }
  }
  return bytes;
}

/// Afterwards, bit i of word k is bit k of byte i.
WC_RULE Bytes to_planes(Bytes bytes) {
  bytes = exchange(bytes, 4, 16, 0x0000FFFF);
  bytes = exchange(bytes, 2, 8, 0x00FF00FF);
  bytes = exchange(bytes, 1, 4, 0x0F0F0F0F);
  bytes = exchange(bytes, 4, 2, 0x33333333);
  bytes = exchange(bytes, 2, 1, 0x55555555);
  Bytes planes;
  WC_UNROLL
  for (int k = 0; k < 8; ++k) planes.word[k] = bytes.word[(k & 3) << 1 | k >> 2];
  return planes;
}

// The rules compare with constants, so each of these loops folds into a few instructions.

WC_RULE Bits equal_in(Bytes bytes, U32 value, int first_bit, int end_bit) {
  Bits equal = ~0U;
  WC_UNROLL
  for (int k = 0; k < 8; ++k)
    if (k >= first_bit && k < end_bit) equal &= (value >> k & 1) ? bytes.word[k] : ~bytes.word[k];
  return equal;
}

/// In pieces of one instruction each, which many of the rules' values share.
WC_RULE Bits is(Bytes bytes, U32 value) {
  const Bits top = as_it_is(equal_in(bytes, value, 5, 8));
  return as_it_is(equal_in(bytes, value, 0, 3)) & as_it_is(top & equal_in(bytes, value, 3, 5));
}

WC_RULE Bits within(Bytes bytes, U32 low, U32 high) {
  const int differing = (low ^ high) < 16 ? 4 : 8;
  Bits above = ~0U;
  Bits below = ~0U;
  WC_UNROLL
  for (int k = 0; k < 8; ++k) {
    if (k >= differing) continue;
    above = (low >> k & 1) ? above & bytes.word[k] : above | bytes.word[k];
    below = (high >> k & 1) ? below | ~bytes.word[k] : below & ~bytes.word[k];
  }
  return above & below & equal_in(bytes, low, differing, 8);
}
