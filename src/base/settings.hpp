#pragma once

#include <plait/config.hpp>

namespace plait::detail {

/// Fills what the program left open from the environment and the machine. This is the one place
/// that reads the environment.
Config complete(Config config);

}  // namespace plait::detail
