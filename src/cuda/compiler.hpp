#pragma once

#include <string>

#include "source/module.hpp"

namespace plait::cuda {

/// Machine code for a compute capability such as 90, or an Error with the compiler's log.
/// Unlike PTX, it loads in a driver that is older than the toolkit.
std::string compile(const detail::Source& source, int capability);

}  // namespace plait::cuda
