#include "models/archs.hpp"

#include <algorithm>
#include <memory>
#include <mutex>

#include "base/state.hpp"

namespace plait::starpu {
namespace {

struct Arch {
  std::vector<starpu_perfmodel_device> devices;
  starpu_perfmodel_arch view{};
};

std::mutex archs_mutex;
std::vector<std::unique_ptr<Arch>> archs;

int find_comb(std::span<const starpu_perfmodel_device> devices) {
  // Programs describe a device with no cores, or with one.
  const auto same = [](const starpu_perfmodel_device& a, const starpu_perfmodel_device& b) {
    return a.type == b.type && a.devid == b.devid && std::max(a.ncores, 1) == std::max(b.ncores, 1);
  };
  const auto found = std::ranges::find_if(archs, [&](const auto& arch) {
    return std::ranges::is_permutation(arch->devices, devices, same);
  });
  return found == archs.end() ? -1 : static_cast<int>(found - archs.begin());
}

}  // namespace

int comb_of(std::span<const starpu_perfmodel_device> devices) {
  const std::lock_guard lock(archs_mutex);
  if (const int known = find_comb(devices); known >= 0) return known;
  Arch& made = *archs.emplace_back(std::make_unique<Arch>());
  made.devices.assign(devices.begin(), devices.end());
  made.view = {static_cast<int>(devices.size()), made.devices.data()};
  return static_cast<int>(archs.size()) - 1;
}

std::string arch_name(const starpu_perfmodel_arch& arch, unsigned implementation) {
  std::string name;
  for (const starpu_perfmodel_device& device : std::span(arch.devices, arch.ndevices)) {
    name += starpu_perfmodel_get_archtype_name(device.type) + std::to_string(device.devid) + "_";
    if (device.ncores > 1) name += "parallel" + std::to_string(device.ncores) + "_";
  }
  return name + "impl" + std::to_string(implementation);
}

}  // namespace plait::starpu

using namespace plait::starpu;

starpu_perfmodel_arch* starpu_worker_get_perf_archtype(int workerid, unsigned /*sched_ctx_id*/) {
  starpu_perfmodel_device device{STARPU_CPU_WORKER, 0, 1};
  if (starpu_worker_is_combined_worker(workerid) != 0) {
    starpu_combined_worker_get_description(workerid, &device.ncores, nullptr);
  } else if (const WorkerInfo& info = worker(__func__, workerid); info.type != STARPU_CPU_WORKER) {
    device = {info.type, info.devid, 1};
  }
  return starpu_perfmodel_arch_comb_fetch(comb_of({&device, 1}));
}

int starpu_perfmodel_get_narch_combs() {
  const std::lock_guard lock(archs_mutex);
  return static_cast<int>(archs.size());
}

int starpu_perfmodel_arch_comb_add(int ndevices, starpu_perfmodel_device* devices) {
  return comb_of(starpu_perfmodel_arch{ndevices, devices});
}

int starpu_perfmodel_arch_comb_get(int ndevices, starpu_perfmodel_device* devices) {
  const std::lock_guard lock(archs_mutex);
  return find_comb({devices, static_cast<std::size_t>(ndevices)});
}

starpu_perfmodel_arch* starpu_perfmodel_arch_comb_fetch(int comb) {
  const std::lock_guard lock(archs_mutex);
  if (static_cast<std::size_t>(comb) >= archs.size())
    misuse(__func__, "there is no combination " + std::to_string(comb));
  return &archs[comb]->view;
}

const char* starpu_perfmodel_get_archtype_name(starpu_worker_archtype type) {
  switch (type) {
    case STARPU_CPU_WORKER:
      return "cpu";
    case STARPU_CUDA_WORKER:
      return "cuda";
    case STARPU_OPENCL_WORKER:
      return "opencl";
    default:
      return "other";
  }
}

void starpu_perfmodel_get_arch_name(starpu_perfmodel_arch* arch, char* name, size_t maxlen,
                                    unsigned nimpl) {
  snprintf(name, maxlen, "%s", arch_name(*arch, nimpl).c_str());
}

// The factors by which StarPU's programs expect a STARPU_COMMON cost to be divided.
double starpu_worker_get_relative_speedup(starpu_perfmodel_arch* arch) {
  double speed = 0;
  for (const auto& [type, devid, cores] : std::span(arch->devices, arch->ndevices))
    speed += cores * (type == STARPU_CUDA_WORKER     ? 13.33
                      : type == STARPU_OPENCL_WORKER ? 12.22
                                                     : 0.5);
  return speed;
}
