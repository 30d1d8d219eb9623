// What lines and words are, one byte at a time. Every kernel agrees with this file.
//
// A word is counted at the last byte of the space that ends it. That takes only the five bytes
// before, so a text may be cut anywhere, even inside a character, and the counts of the pieces
// simply add up. No decoding is needed: a space starts with a lead byte, which is never part of
// another character, and every byte outside a space belongs to a word, valid or not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#ifdef __CUDACC__
#define PLAIT_WC_ANYWHERE __host__ __device__ constexpr
#else
#define PLAIT_WC_ANYWHERE constexpr
#endif

namespace plait::wc {

using Text = std::span<const std::uint8_t>;

struct Counts {
  std::uint64_t lines = 0;
  std::uint64_t words = 0;
  std::uint64_t bytes = 0;

  Counts& operator+=(const Counts& more) {
    lines += more.lines;
    words += more.words;
    bytes += more.bytes;
    return *this;
  }
  friend Counts operator+(Counts a, const Counts& b) { return a += b; }
  bool operator==(const Counts&) const = default;
};

/// What separates words besides ASCII white space.
struct Rules {
  bool utf8 = false;      ///< Unicode's spaces do.
  bool no_break = false;  ///< U+00A0, U+2007, U+202F and U+2060 do; without `utf8`, the byte 0xA0.
};

/// The eight bytes up to some position, the latest in the lowest bits.
using Window = std::uint64_t;

/// Spaces, so that a text starts outside a word.
inline constexpr Window start_of_text = 0x2020202020202020;

PLAIT_WC_ANYWHERE Window slide(Window window, std::uint8_t byte) { return window << 8 | byte; }

inline Window slide(Window window, Text text) {
  for (const auto byte : text.size() > sizeof(Window) ? text.last(sizeof(Window)) : text)
    window = slide(window, byte);
  return window;
}

/// The length of the space that the window ends with, or 0.
PLAIT_WC_ANYWHERE unsigned space_length(Window window, Rules rules) {
  const auto one = static_cast<std::uint32_t>(window & 0xFF);
  if (one < 0x80) return one == ' ' || (one >= '\t' && one <= '\r') ? 1 : 0;
  if (!rules.utf8) return rules.no_break && one == 0xA0 ? 1 : 0;
  if ((window & 0xFFFF) == 0xC2A0) return rules.no_break ? 2 : 0;

  const auto three = static_cast<std::uint32_t>(window & 0xFFFFFF);
  if (three == 0xE28087 || three == 0xE280AF || three == 0xE281A0) return rules.no_break ? 3 : 0;
  const bool is_space = three == 0xE19A80 ||                         // U+1680
                        (three >= 0xE28080 && three <= 0xE2808A) ||  // U+2000 to U+200A
                        three == 0xE280A8 || three == 0xE280A9 ||    // U+2028, U+2029
                        three == 0xE2819F || three == 0xE38080;      // U+205F, U+3000
  return is_space ? 3 : 0;
}

/// Whether a text that ends here has a last word, which no space has ended.
PLAIT_WC_ANYWHERE bool in_word(Window window, Rules rules) {
  return space_length(window, rules) == 0;
}

/// Counts the lines and words that end in `size` bytes of text that follow `before`.
PLAIT_WC_ANYWHERE Counts count_bytewise(const std::uint8_t* text, std::size_t size, Window before,
                                        Rules rules) {
  Counts counts{0, 0, size};
  Window window = before;
  for (std::size_t i = 0; i < size; ++i) {
    window = slide(window, text[i]);
    const unsigned space = space_length(window, rules);
    counts.lines += text[i] == '\n' ? 1 : 0;
    counts.words += space != 0 && in_word(window >> (8 * space), rules) ? 1 : 0;
  }
  return counts;
}

}  // namespace plait::wc
