// StarPU's calls by which a program reads variables of its own.

#include <starpu.h>
#include <strings.h>

#include <climits>
#include <string>

#include "base/misuse.hpp"

namespace {

[[noreturn]] void reject(const char* name, const char* expected) {
  plait::starpu::misuse(name, "'" + std::string(starpu_getenv(name)) + "' is not " + expected);
}

}  // namespace

int starpu_get_env_number(const char* name) { return starpu_get_env_number_default(name, -1); }

int starpu_get_env_number_default(const char* name, int fallback) {
  const char* text = starpu_getenv(name);
  if (text == nullptr) return fallback;
  char* end = nullptr;
  const long value = strtol(text, &end, 10);
  if (*end != '\0' || value < 0 || value > INT_MAX) reject(name, "a whole number from 0 up");
  return static_cast<int>(value);
}

float starpu_get_env_float_default(const char* name, float fallback) {
  const char* text = starpu_getenv(name);
  if (text == nullptr) return fallback;
  char* end = nullptr;
  const float value = strtof(text, &end);
  if (*end != '\0') reject(name, "a number");
  return value;
}

int starpu_get_env_size_default(const char* name, int fallback) {
  const char* set = starpu_getenv(name);
  std::string text = set != nullptr ? set : "";
  std::erase_if(text, [](unsigned char c) { return isspace(c) != 0; });
  if (text.empty()) return fallback;
  char* end = nullptr;
  const long value = strtol(text.c_str(), &end, 10);
  const auto unit = std::string_view("BKMG").find(static_cast<char>(toupper(*end ? *end : 'K')));
  if (end == text.c_str() || unit == std::string_view::npos || value < 0 ||
      value > (INT_MAX >> (10 * unit))) {
    reject(name, "a size below 2G, such as 512B, 64K or 8M");
  }
  return static_cast<int>(value << (10 * unit));
}

int starpu_get_env_string_var_default(const char* name, const char* choices[], int fallback) {
  const char* text = starpu_getenv(name);
  if (text == nullptr) return fallback;
  std::string expected = "one of:";
  for (int i = 0; choices[i] != nullptr; ++i) {
    if (strcasecmp(choices[i], text) == 0) return i;
    expected.append(" ").append(choices[i]);
  }
  reject(name, expected.c_str());
}
