#include "init/conf.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/environment.hpp"
#include "base/settings.hpp"
#include "base/state.hpp"

namespace plait::starpu {
namespace {

struct Setting {
  const char* variable;
  int starpu_conf::*field;
  int unset;
};

// Of two names for one field, the later wins.
constexpr Setting settings[] = {
    {"STARPU_NCPUS", &starpu_conf::ncpus, -1},
    {"STARPU_NCPU", &starpu_conf::ncpus, -1},
    {"STARPU_RESERVE_NCPU", &starpu_conf::reserve_ncpus, -1},
    {"STARPU_NCUDA", &starpu_conf::ncuda, -1},
    {"STARPU_NOPENCL", &starpu_conf::nopencl, -1},
    {"STARPU_NHIP", &starpu_conf::nhip, -1},
    {"STARPU_NMAX_FPGA", &starpu_conf::nmax_fpga, -1},
    {"STARPU_NMPI_MS", &starpu_conf::nmpi_ms, -1},
    {"STARPU_NTCPIP_MS", &starpu_conf::ntcpip_ms, -1},
    {"STARPU_MIN_PRIO", &starpu_conf::global_sched_ctx_min_priority, -1},
    {"STARPU_MAX_PRIO", &starpu_conf::global_sched_ctx_max_priority, -1},
    {"STARPU_CALIBRATE", &starpu_conf::calibrate, 0},
    {"STARPU_BUS_CALIBRATE", &starpu_conf::bus_calibrate, 0},
    {"STARPU_SINGLE_COMBINED_WORKER", &starpu_conf::single_combined_worker, 0},
};

}  // namespace

void apply_environment(starpu_conf& conf) {
  if (const char* name = text_from("STARPU_SCHED")) conf.sched_policy_name = name;
  if (conf.precedence_over_environment_variables != 0) return;
  for (const Setting& setting : settings)
    conf.*setting.field = number_from(setting.variable).value_or(conf.*setting.field);
}

int cpu_worker_count(const starpu_conf& conf, unsigned cpus) {
  int count = conf.ncpus;
  if (count < 0) {
    const auto usable = static_cast<int>(detail::complete({}, cpus).cpu_workers);
    count = std::max(1, usable - std::max(0, conf.reserve_ncpus));
  }
  return std::min(count, STARPU_MAXCPUS);
}

}  // namespace plait::starpu

using namespace plait::starpu;

int starpu_conf_init(starpu_conf* conf) {
  if (conf == nullptr) return -EINVAL;
  *conf = {};
  conf->magic = conf_magic;
  for (const Setting& setting : settings) conf->*setting.field = setting.unset;
  apply_environment(*conf);
  return 0;
}

int starpu_conf_noworker(starpu_conf* conf) {
  if (conf == nullptr) return -EINVAL;
  conf->ncpus = conf->ncuda = conf->nopencl = 0;
  conf->nhip = conf->nmax_fpga = conf->nmpi_ms = conf->ntcpip_ms = 0;
  return 0;
}

// Plait's copies are always asynchronous, and it maps no memory into devices.
int starpu_asynchronous_copy_disabled() { return 0; }
int starpu_asynchronous_cuda_copy_disabled() { return 0; }
int starpu_asynchronous_opencl_copy_disabled() { return 0; }
int starpu_map_enabled() { return 0; }

void starpu_get_version(int* major, int* minor, int* release) {
  *major = STARPU_MAJOR_VERSION;
  *minor = STARPU_MINOR_VERSION;
  *release = STARPU_RELEASE_VERSION;
}
