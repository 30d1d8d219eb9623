#pragma once

#include <starpu.h>

namespace plait::starpu {

inline constexpr int conf_magic = 42;

/// Lets the environment overrule the settings, as far as they allow it.
void apply_environment(starpu_conf& conf);

/// `cpus`, unless 0, stands for the CPUs that the process may use.
int cpu_worker_count(const starpu_conf& conf, unsigned cpus = 0);

}  // namespace plait::starpu
