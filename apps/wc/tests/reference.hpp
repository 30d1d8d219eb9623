// Hard text, and a plain counter that shares no logic with the kernels.
#pragma once

#include <array>
#include <cstddef>
#include <ostream>
#include <string>
#include <string_view>

#include "wc/text.hpp"

namespace plait::wc {

inline constexpr std::array<Rules, 4> all_rules{
    {{false, false}, {false, true}, {true, false}, {true, true}}};

std::string encode(char32_t character);

/// Mixes stretches of ASCII with all spaces, their neighbours, cut characters and stray bytes.
std::string random_text(unsigned seed, std::size_t size);

/// Decodes character by character.
Counts reference_counts(std::string_view text, Rules rules);

std::ostream& operator<<(std::ostream& out, const Counts& counts);
std::ostream& operator<<(std::ostream& out, const Rules& rules);

}  // namespace plait::wc
