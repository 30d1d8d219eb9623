#include "base/cpu_count.hpp"

#include <algorithm>
#include <climits>
#include <fstream>
#include <vector>

#include "base/settings.hpp"

// Null in a program without OpenMP.
extern "C" {
[[gnu::weak]] int omp_get_num_places();
[[gnu::weak]] int omp_get_place_num_procs(int place);
[[gnu::weak]] void omp_get_place_proc_ids(int place, int* ids);
}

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

CpuMask allowed_cpus() {
  CpuMask mask{};
  sched_getaffinity(0, sizeof mask, mask.data());
  return mask;
}

std::optional<CpuMask> cpus_of_openmp() {
  // Asking starts LLVM's OpenMP, which takes time and resets the caller's mask.
  if (omp_get_num_places == nullptr || !sets_openmp_binding()) return std::nullopt;
  const int places = omp_get_num_places();
  if (places == 0) return std::nullopt;
  const CpuMask own = allowed_cpus();
  CpuMask all{};
  for (int place = 0; place < places; ++place) {
    std::vector<int> cpus(static_cast<std::size_t>(omp_get_place_num_procs(place)));
    omp_get_place_proc_ids(place, cpus.data());
    for (const int cpu : cpus) add_cpu(all, cpu);
    if (place == 0 && !CPU_EQUAL_S(sizeof all, all.data(), own.data())) return std::nullopt;
  }
  return all;
}

void leave_cpus(const CpuMask& unwanted) {
  const CpuMask allowed = allowed_cpus();
  CpuMask others{};
  CPU_AND_S(sizeof others, others.data(), allowed.data(), unwanted.data());
  CPU_XOR_S(sizeof others, others.data(), allowed.data(), others.data());
  if (sched_setaffinity(0, sizeof others, others.data()) == 0)
    sched_setaffinity(0, sizeof allowed, allowed.data());
}

unsigned usable_cpus() {
  const unsigned allowed = std::max(1U, count_cpus(program_cpus()));
  return std::min(allowed, cpu_quota().value_or(allowed));
}

unsigned share_of_cpus(std::span<const CpuMask> masks, std::size_t own,
                       std::optional<unsigned> quota) {
  // Each CPU goes to whichever of the processes that may use it has the fewest so far.
  std::vector<unsigned> counts(masks.size());
  for (std::size_t cpu = 0; cpu < sizeof(CpuMask) * CHAR_BIT; ++cpu) {
    unsigned* fewest = nullptr;
    for (std::size_t i = 0; i < masks.size(); ++i)
      if (CPU_ISSET_S(cpu, sizeof(CpuMask), masks[i].data()) &&
          (fewest == nullptr || counts[i] < *fewest))
        fewest = &counts[i];
    if (fewest != nullptr) ++*fewest;
  }
  const unsigned left = quota.value_or(UINT_MAX - 1);
  const auto processes = static_cast<unsigned>(masks.size());
  return std::max(1U, std::min(counts[own], left / processes + (own < left % processes ? 1 : 0)));
}

}  // namespace plait::detail
