// How the adapter answers what StarPU answers with an assertion.
#pragma once

#include <exception>
#include <string_view>

namespace plait::starpu {

/// Prints "plait: CALL: CAUSE" and aborts.
[[noreturn, gnu::cold]] void misuse(const char* call, std::string_view cause);

/// For what a list of arguments has in the place of a keyword.
[[noreturn]] void refuse_keyword(const char* call, int keyword);

/// Prints a line like `misuse` and goes on, unless STARPU_SILENT is set.
void warn(const char* call, std::string_view cause);

/// Runs the body of a C function. No exception may pass into C, so one counts as misuse.
template <class Body>
decltype(auto) guarded(const char* call, Body&& body) {
  try {
    return body();
  } catch (const std::exception& error) {
    misuse(call, error.what());
  }
}

}  // namespace plait::starpu
