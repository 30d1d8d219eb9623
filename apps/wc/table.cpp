#include "wc/table.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cwchar>
#include <cwctype>

namespace plait::wc {
namespace {

constexpr std::size_t width_for_unknown_size = 7;

/// The length of the printable character that the text starts with, or 0.
std::size_t printable_length(std::string_view text) {
  std::mbstate_t state{};
  wchar_t character = 0;
  const std::size_t length = std::mbrtowc(&character, text.data(), text.size(), &state);
  return length <= text.size() && std::iswprint(static_cast<wint_t>(character)) != 0 ? length : 0;
}

std::string escape(char byte) {
  if (byte >= '\a' && byte <= '\r') return {'\\', "abtnvfr"[byte - '\a']};
  return fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
}

}  // namespace

Table::Table(Columns columns, std::span<const std::string> files) : columns_(columns) {
  if (files.size() == 1 && columns.count() == 1) return;
  std::uint64_t total = 0;
  for (const auto& file : files) {
    struct stat status {};
    if ((file == "-" ? fstat(STDIN_FILENO, &status) : stat(file.c_str(), &status)) != 0) continue;
    if (S_ISREG(status.st_mode))
      total += static_cast<std::uint64_t>(status.st_size);
    else
      width_ = width_for_unknown_size;
  }
  width_ = std::max(width_, fmt::formatted_size("{}", total));
}

std::string Table::row(const Counts& counts, std::optional<std::string_view> name) const {
  std::string text;
  if (columns_.lines) text += fmt::format("{:{}} ", counts.lines, width_);
  if (columns_.words) text += fmt::format("{:{}} ", counts.words, width_);
  if (columns_.bytes) text += fmt::format("{:{}} ", counts.bytes, width_);
  if (name)
    text += one_line(*name);
  else
    text.pop_back();
  return text + '\n';
}

std::string one_line(std::string_view name) {
  if (name.find('\n') == std::string_view::npos) return std::string(name);
  std::string text = "'";
  bool in_escapes = false;  // Within $'...' rather than '...'.
  while (!name.empty()) {
    const std::size_t length = printable_length(name);
    if (length == 0) {
      text += in_escapes ? "" : "'$'";
      text += escape(name.front());
    } else if (name.front() == '\'') {
      text += "'\\''";
    } else {
      text += in_escapes ? "''" : "";
      text += name.substr(0, length);
    }
    in_escapes = length == 0;
    name.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text + '\'';
}

}  // namespace plait::wc
