#pragma once

#include <cstdarg>
#include <vector>

namespace plait::starpu {

/// The next arguments of a variadic call. Functions share a va_list by reference, since on ARM it
/// is a struct, and a copy would leave the caller where it was.
template <class T>
std::vector<T> next_arguments(va_list& list, unsigned count) {
  std::vector<T> arguments(count);
  for (T& argument : arguments) argument = va_arg(list, T);
  return arguments;
}

}  // namespace plait::starpu
