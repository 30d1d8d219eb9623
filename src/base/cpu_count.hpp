#pragma once

#include <sched.h>

#include <array>
#include <optional>
#include <span>
#include <string>

namespace plait::detail {

/// The tightest CPU quota, rounded up, on the process's control group and its ancestors.
/// `root` is prefixed to /proc and /sys.
std::optional<unsigned> cpu_quota(const std::string& root = "");

/// How many of `program_cpus()` the quota allows.
unsigned usable_cpus();

using CpuMask = std::array<cpu_set_t, 8>;  // Linux supports at most 8,192 CPUs.
/// The calling thread's affinity mask.
CpuMask allowed_cpus();

/// Under OMP_PROC_BIND or OMP_PLACES, OpenMP binds the main thread to its first place, even before
/// `main`. For a thread with that mask, these are the CPUs of all places.
std::optional<CpuMask> cpus_of_openmp();

/// Where the threads of a runtime may run that the calling thread starts.
inline CpuMask program_cpus() { return cpus_of_openmp().value_or(allowed_cpus()); }

inline void add_cpu(CpuMask& mask, int cpu) {
  CPU_SET_S(static_cast<std::size_t>(cpu), sizeof mask, mask.data());
}

inline unsigned count_cpus(const CpuMask& mask) {
  return static_cast<unsigned>(CPU_COUNT_S(sizeof mask, mask.data()));
}

/// Moves the calling thread to an allowed CPU that is not among these, if there is one.
void leave_cpus(const CpuMask& unwanted);

/// The CPUs for one of the processes of a machine, which have these masks and share the quota.
unsigned share_of_cpus(std::span<const CpuMask> masks, std::size_t own,
                       std::optional<unsigned> quota);

}  // namespace plait::detail
