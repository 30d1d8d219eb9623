// Small operations on strings, for the parser and the generators.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace plait::cli {

/// Empty pieces are kept.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& words, std::string_view separator);

/// Nothing unless the whole text is such a number. It is decimal, also with the zeros of `seq -w`.
template <class Number>
std::optional<Number> number_in(const std::string& text) {
  const bool has_plus = text.starts_with('+') && !text.starts_with("+-");
  Number value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data() + (has_plus ? 1 : 0), end, value);
  return stop == end && error == std::errc() ? std::optional(value) : std::nullopt;
}

/// As in "a, b or c".
std::string alternatives(std::vector<std::string> words);

/// Breaks the text into lines that fit a screen of 80 columns after the first `indent`.
std::string wrap(std::string_view text, std::size_t indent);

/// Puts a backslash before each of the `special` characters.
std::string escape(std::string_view text, std::string_view special);

}  // namespace plait::cli
