#include "base/cpu_count.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <fstream>

namespace plait::detail {
namespace {

/// Version 2 keeps quota and period in one file, version 1 in two. "max" and -1 mean no limit.
std::optional<unsigned> quota_of(const std::string& folder, bool version_2) {
  long long quota = 0;
  long long period = 0;
  if (version_2) {
    std::ifstream(folder + "/cpu.max") >> quota >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    if (quota > 0) std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<unsigned>((quota + period - 1) / period);
}

}  // namespace

std::optional<unsigned> cpu_quota(const std::string& root) {
  std::optional<unsigned> tightest;
  std::ifstream groups(root + "/proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(groups, id, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, path)) {
    const bool version_2 = controllers.empty();
    if (!version_2 && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    const std::string mount = root + (version_2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
    // A container often sees its own group at the mount point, so the walk ends there.
    for (;;) {
      if (const auto quota = quota_of(mount + path, version_2))
        tightest = std::min(*quota, tightest.value_or(*quota));
      const auto slash = path.rfind('/');
      if (slash == std::string::npos || path == "/") break;
      path.erase(slash);
    }
  }
  return tightest;
}

unsigned usable_cpus() {
  std::array<cpu_set_t, 8> mask{};  // Linux supports at most 8,192 CPUs.
  sched_getaffinity(0, sizeof mask, mask.data());
  const auto allowed = static_cast<unsigned>(std::max(1, CPU_COUNT_S(sizeof mask, mask.data())));
  return std::min(allowed, cpu_quota().value_or(allowed));
}

}  // namespace plait::detail
