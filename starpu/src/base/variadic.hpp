#pragma once

#include <cstdarg>
#include <vector>

namespace plait::starpu {

/// The next arguments of a variadic call.
template <class T>
std::vector<T> next_arguments(va_list list, unsigned count) {
  std::vector<T> arguments(count);
  for (T& argument : arguments) argument = va_arg(list, T);
  return arguments;
}

}  // namespace plait::starpu
