#include "cli/text.hpp"

#include <utility>

namespace plait::cli {

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (std::size_t at = 0, end = 0; end != std::string_view::npos; at = end + 1) {
    end = text.find(separator, at);
    pieces.emplace_back(text.substr(at, end - at));
  }
  return pieces;
}

std::string join(const std::vector<std::string>& words, std::string_view separator) {
  std::string text;
  for (const std::string& word : words) text.append(&word == words.data() ? "" : separator) += word;
  return text;
}

std::string alternatives(std::vector<std::string> words) {
  if (words.size() < 2) return join(words, "");
  const std::string last = std::move(words.back());
  words.pop_back();
  return join(words, ", ") + " or " + last;
}

std::string wrap(std::string_view text, std::size_t indent) {
  std::vector<std::string> lines;
  for (const std::string& word : split(text, ' ')) {
    if (lines.empty() || indent + lines.back().size() + 1 + word.size() >= 80)
      lines.push_back(word);
    else
      lines.back() += ' ' + word;
  }
  return join(lines, "\n");
}

std::string escape(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char character : text) {
    if (special.find(character) != std::string_view::npos) escaped += '\\';
    escaped += character;
  }
  return escaped;
}

}  // namespace plait::cli
