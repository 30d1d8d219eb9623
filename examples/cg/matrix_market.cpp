#include "matrix_market.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <string_view>

namespace cg {
namespace {

/// Hands out the words of each line, in lower case, and knows where it is.
class Lines {
 public:
  Lines(std::istream& input, const std::string& name) : input_(input), name_(name) {}

  /// Moves to the next line that is not blank. Returns false at the end.
  bool next() {
    constexpr std::string_view space = " \t\r";
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    words_.clear();
    while (words_.empty() && std::getline(input_, text_)) {
      if (++number_ == 1 && text_.starts_with(byte_order_mark))
        text_.erase(0, byte_order_mark.size());
      for (char& c : text_) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
      const std::string_view text = text_;
      if (text.starts_with('%') && text.find('\r') < text.find_last_not_of(space))
        fail("lines must end in LF or CRLF, not in CR alone");
      for (std::size_t at = 0; (at = text.find_first_not_of(space, at)) != text.npos;)
        at += words_.emplace_back(text.substr(at, text.find_first_of(space, at) - at)).size();
    }
    if (input_.bad()) fail("cannot read the file");
    return !words_.empty();
  }

  /// The same, without comments.
  bool next_data() {
    while (next()) {
      words_.erase(std::ranges::find_if(words_, [](auto word) { return word.front() == '%'; }),
                   words_.end());
      if (!words_.empty()) return true;
    }
    return false;
  }

  [[nodiscard]] std::size_t number() const { return std::max<std::size_t>(number_, 1); }
  [[nodiscard]] std::string_view word(std::size_t i) const { return words_[i]; }

  [[noreturn]] void fail(const std::string& complaint) const {
    throw FileError(name_, number(), complaint);
  }

  void expect(std::size_t count, std::string_view form) const {
    if (words_.size() != count)
      fail(fmt::format("expected '{}', which is {} fields, but found {}", form, count,
                       words_.size()));
  }

  [[nodiscard]] std::int64_t integer(std::size_t i, std::string_view what, std::int64_t least,
                                     std::int64_t most) const {
    std::int64_t value = 0;
    if (!parse(word(i), value) || value < least || value > most)
      fail(fmt::format("the {} must be a whole number from {} to {}, not '{}'", what, least, most,
                       shown(i)));
    return value;
  }

  [[nodiscard]] double real(std::size_t i) const {
    // Fortran writes 1.5D+03, and drops the letter before an exponent of three digits.
    std::string text(word(i));
    std::ranges::replace(text, 'd', 'e');
    const std::size_t sign = text.find_first_of("+-", 1);
    if (sign != text.npos && text[sign - 1] != 'e' && text.size() - sign == 4)
      text.insert(sign, "e");
    double value = 0;
    if (!parse(text, value) || !std::isfinite(value))
      fail(fmt::format("the value must be a finite number such as -1.5e3, not '{}'", shown(i)));
    return value;
  }

  /// A word for a message. The file may well be binary.
  [[nodiscard]] std::string shown(std::size_t i) const {
    std::string text(word(i).substr(0, 40));
    std::ranges::replace_if(
        text, [](unsigned char c) { return std::isprint(c) == 0; }, '?');
    return text;
  }

 private:
  template <class T>
  static bool parse(std::string_view text, T& value) {
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size();
  }

  std::istream& input_;
  const std::string& name_;
  std::size_t number_ = 0;
  std::string text_;
  std::vector<std::string_view> words_;
};

struct Banner {
  bool pattern;
  bool symmetric;
};

Banner read_banner(Lines& lines) {
  constexpr std::string_view form = "%%MatrixMarket matrix coordinate FIELD SYMMETRY";
  if (!lines.next()) lines.fail("the file is empty");
  if (lines.word(0) != "%%matrixmarket")
    lines.fail(fmt::format("expected uncompressed ASCII text that starts with '{}'", form));
  lines.expect(5, form);
  const auto allow = [&](std::size_t i, std::initializer_list<std::string_view> words) {
    if (std::ranges::count(words, lines.word(i)) == 0)
      lines.fail(
          fmt::format("'{}' is not supported, only {}", lines.shown(i), fmt::join(words, " or ")));
  };
  allow(1, {"matrix"});
  allow(2, {"coordinate"});
  allow(3, {"real", "integer", "pattern"});
  allow(4, {"general", "symmetric"});
  return {lines.word(3) == "pattern", lines.word(4) == "symmetric"};
}

}  // namespace

Listing read_matrix_market(std::istream& input, const std::string& name) {
  Lines lines(input, name);
  const Banner banner = read_banner(lines);

  if (!lines.next_data()) lines.fail("the file is cut off before the size of the matrix");
  lines.expect(3, "ROWS COLUMNS ENTRIES");
  const std::int64_t rows = lines.integer(0, "number of rows", 1, max_rows);
  const std::int64_t cols = lines.integer(1, "number of columns", 1, max_rows);
  const std::int64_t count = lines.integer(2, "number of entries", 0, max_entries);
  if (rows != cols) lines.fail(fmt::format("the matrix is not square: {} by {}", rows, cols));

  // Memory grows with the entries that are there, not with those that the header promises.
  Listing listing{name, lines.number(), static_cast<std::size_t>(rows), banner.symmetric, {}};
  for (std::int64_t k = 0; k < count; ++k) {
    if (!lines.next_data())
      lines.fail(fmt::format("the file is cut off after {} of {} entries", k, count));
    lines.expect(banner.pattern ? 2 : 3, banner.pattern ? "ROW COLUMN" : "ROW COLUMN VALUE");
    listing.entries.push_back({static_cast<std::int32_t>(lines.integer(0, "row", 1, rows) - 1),
                               static_cast<std::int32_t>(lines.integer(1, "column", 1, rows) - 1),
                               banner.pattern ? 1 : lines.real(2), lines.number()});
  }
  if (lines.next_data())
    lines.fail(
        fmt::format("there are more entries than the {} of line {}", count, listing.size_line));
  return listing;
}

}  // namespace cg
