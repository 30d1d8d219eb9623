#include "base/environment.hpp"

#include <starpu.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <sstream>
#include <string>
#include <string_view>

#include "base/misuse.hpp"

char* starpu_getenv(const char* name) { return std::getenv(name); }

namespace plait::starpu {
namespace {

// Linux has at most this many CPUs, and a machine has fewer devices.
constexpr int most_ids = 8192;

std::optional<int> whole_number(std::string_view text) {
  int number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

}  // namespace

const char* text_from(const char* variable) {
  const char* const text = starpu_getenv(variable);
  return text != nullptr && *text != '\0' ? text : nullptr;
}

std::optional<int> number_from(const char* variable) {
  const char* const text = text_from(variable);
  if (text == nullptr) return std::nullopt;
  if (const auto number = whole_number(text)) return number;
  misuse(variable, "'" + std::string(text) + "' is not a whole number");
}

bool is_switched_on(const char* variable) { return number_from(variable).value_or(0) > 0; }

std::vector<int> ids_from(const char* variable) {
  const char* const given = text_from(variable);
  if (given == nullptr) return {};
  std::string text = given;
  std::ranges::replace(text, ',', ' ');
  std::istringstream words(text);
  std::vector<int> ids;
  for (std::string word; words >> word;) {
    const std::size_t dash = word.find('-');
    const auto first = whole_number(word.substr(0, dash));
    const auto last = dash == std::string::npos ? first : whole_number(word.substr(dash + 1));
    if (!first || !last || *last < *first || *last >= most_ids)
      misuse(variable, "'" + word + "' is no id and no range of ids, such as 2 or 4-7");
    for (int id = *first; id <= *last; ++id) ids.push_back(id);
  }
  return ids;
}

}  // namespace plait::starpu
