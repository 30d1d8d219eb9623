#pragma once

#include <plait/config.hpp>

namespace plait::detail {

/// Fills what the program left open from the environment and the machine. This is the one place
/// that reads the environment. `usual_workers`, unless 0, stands for the usable CPUs.
Config complete(Config config, unsigned usual_workers = 0);

/// Whether the environment has a setting for the binding of OpenMP's threads.
bool sets_openmp_binding();

}  // namespace plait::detail
