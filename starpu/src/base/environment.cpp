#include "base/environment.hpp"

#include <charconv>
#include <cstdlib>
#include <string>
#include <string_view>

#include "base/misuse.hpp"

namespace plait::starpu {

std::optional<int> number_from(const char* variable) {
  const char* const value = std::getenv(variable);
  if (value == nullptr || *value == '\0') return std::nullopt;
  const std::string_view text = value;
  int number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end())
    misuse(variable, "'" + std::string(text) + "' is not a whole number");
  return number;
}

}  // namespace plait::starpu
