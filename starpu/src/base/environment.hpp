#pragma once

#include <optional>

namespace plait::starpu {

/// An environment variable's value, unless it is unset or empty. Anything but a whole number is
/// misuse.
std::optional<int> number_from(const char* variable);

}  // namespace plait::starpu
