// Small operations on strings, for the parser and the generators.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace plait::cli {

/// Empty pieces are kept.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& words, std::string_view separator);

/// As in "a, b or c".
std::string alternatives(std::vector<std::string> words);

/// Breaks the text into lines that fit a screen of 80 columns after the first `indent`.
std::string wrap(std::string_view text, std::size_t indent);

/// Puts a backslash before each of the `special` characters.
std::string escape(std::string_view text, std::string_view special);

}  // namespace plait::cli
