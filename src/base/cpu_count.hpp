#pragma once

#include <optional>
#include <string>

namespace plait::detail {

/// The tightest CPU quota, rounded up, on the process's control group and its ancestors.
/// `root` is prefixed to /proc and /sys.
std::optional<unsigned> cpu_quota(const std::string& root = "");

/// The CPUs that the calling thread's affinity mask and the quota allow.
unsigned usable_cpus();

}  // namespace plait::detail
