#include "base/misuse.hpp"

#include <cstdio>
#include <cstdlib>
#include <string>

#include "base/environment.hpp"

namespace plait::starpu {
namespace {

void print(const char* call, std::string_view cause) {
  std::fprintf(stderr, "plait: %s: %.*s\n", call, static_cast<int>(cause.size()), cause.data());
}

}  // namespace

void misuse(const char* call, std::string_view cause) {
  print(call, cause);
  std::abort();
}

void refuse_keyword(const char* call, int keyword) {
  misuse(call, std::to_string(keyword) + " is no keyword; does the list end with 0?");
}

void warn(const char* call, std::string_view cause) {
  if (!is_switched_on("STARPU_SILENT")) print(call, cause);
}

}  // namespace plait::starpu
