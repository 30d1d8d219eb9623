#pragma once

#include <starpu.h>

namespace plait::starpu {

inline constexpr int conf_magic = 42;

/// Lets the environment overrule the settings, as far as they allow it.
void apply_environment(starpu_conf& conf);

}  // namespace plait::starpu
