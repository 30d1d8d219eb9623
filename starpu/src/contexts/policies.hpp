#pragma once

#include <starpu.h>

namespace plait::starpu {

/// An empty or null name gives the default. So does an unknown one, with a warning.
starpu_sched_policy& policy_named(const char* call, const char* name);

starpu_sched_policy& policy_of(const starpu_conf& conf);

/// Whether it gives parallel codelets to combined workers.
bool is_parallel(const starpu_sched_policy& policy);

}  // namespace plait::starpu
