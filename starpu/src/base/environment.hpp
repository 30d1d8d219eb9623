// The one place where the adapter reads the environment. An empty variable counts as unset.
#pragma once

#include <optional>
#include <vector>

namespace plait::starpu {

/// Null if it is unset.
const char* text_from(const char* variable);

/// Anything but a whole number is misuse.
std::optional<int> number_from(const char* variable);

/// Whether it is a number above 0.
bool is_switched_on(const char* variable);

/// Numbers and ranges, as in "0 2,4-7". Anything else is misuse.
std::vector<int> ids_from(const char* variable);

}  // namespace plait::starpu
