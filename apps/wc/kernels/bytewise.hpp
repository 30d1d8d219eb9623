// The rules for one position at a time.
#pragma once

#include <bit>

#include "wc/alphabet.hpp"
#include "wc/text.hpp"

namespace plait::wc::bytewise {

using Bytes = U8;
using Bits = unsigned;
using Marks = U64;

constexpr Bits is(Bytes byte, U8 value) { return byte == value ? 1 : 0; }
constexpr Bits within(Bytes byte, U8 low, U8 high) { return byte >= low && byte <= high ? 1 : 0; }
constexpr U32 ones(Marks marks) { return std::popcount(marks); }

using StepWidths = LineWidths;
using Column = U64;

#define WC_RULE constexpr
#include "wc/kernels/rules.h"
#undef WC_RULE

constexpr U8 back(Window window, unsigned by) { return static_cast<U8>(window >> 8 * by); }

/// The length of the space that the window ends with, or 0.
constexpr unsigned space_length(Window window, Rules rules) {
  const U8 now = back(window, 0);
  if (now < 0x80) return ascii_space(now);
  if (rules.encoding != utf8) return now == rules.extra_space ? 1 : 0;
  if (no_break_space_of_two(back(window, 1), now) != 0) return rules.no_break != 0 ? 2 : 0;
  if (no_break_space_of_three(back(window, 2), back(window, 1), now) != 0)
    return rules.no_break != 0 ? 3 : 0;
  return 3 * space_of_three(back(window, 2), back(window, 1), now);
}

/// Whether a text that ends here has a last word, which no space has ended.
constexpr bool in_word(Window window, Rules rules) { return space_length(window, rules) == 0; }

/// Adds the text, which follows what the tally has seen.
void add(Text text, const Alphabet& alphabet, Tally& tally);

}  // namespace plait::wc::bytewise
