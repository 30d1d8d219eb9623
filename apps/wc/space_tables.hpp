// The spaces of three bytes, as tables for vector shuffles.
//
// Spaces that differ only in their last four bits form a family, and each family has a bit. Three
// bytes are a space if some bit is set in all six entries that their halves select.
#pragma once

#include <array>
#include <cstdint>

#include "wc/text.hpp"

namespace plait::wc {

struct NibbleTables {
  alignas(16) std::array<std::uint8_t, 16> high{};
  alignas(16) std::array<std::uint8_t, 16> low{};
};

/// For the first, second and third byte.
using SpaceTables = std::array<NibbleTables, 3>;

template <bool NoBreak>
inline constexpr SpaceTables space_tables = [] {
  SpaceTables tables;
  std::uint8_t bit = 1;
  for (const Window family : {0xE19A80, 0xE28080, 0xE280A0, 0xE28190, 0xE281A0, 0xE38080}) {
    for (Window bytes = family; bytes < family + 16; ++bytes) {
      if (space_length(bytes, {.utf8 = true, .no_break = NoBreak}) != 3) continue;
      for (unsigned i = 0; i < 3; ++i) {
        const Window byte = bytes >> (16 - 8 * i) & 0xFF;
        tables[i].high[byte >> 4] |= bit;
        tables[i].low[byte & 0x0F] |= bit;
      }
    }
    bit <<= 1;
  }
  return tables;
}();

}  // namespace plait::wc
