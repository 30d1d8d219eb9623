#include "common/device.hpp"

#include <fmt/format.h>

#include <plait/cuda.hpp>
#include <plait/opencl.hpp>

namespace example {
namespace {

/// Lists its devices. `why_absent` is empty if the runtime has one of them.
plait::BackendInfo start_backend(plait::Runtime& rt, const plait::Backend& backend) {
  plait::BackendInfo found = plait::probe(backend);
  if (rt.start(backend) == 0 && !found.devices.empty())
    found.why_absent = "none could be started, or PLAIT_MAX_DEVICES allows none";
  return found;
}

}  // namespace

Device start_device(plait::Runtime& rt, const std::string& choice) {
  const std::string workers = fmt::format("{} CPU workers", rt.cpu_workers());
  if (choice == "cpu") return {plait::cpu, false, workers};
  if (choice == "opencl") {
    const plait::BackendInfo found = start_backend(rt, plait::opencl::backend());
    require(found.why_absent.empty(), "--device opencl needs a device: " + found.why_absent);
    const plait::DeviceInfo& first = found.devices.front();
    return {plait::opencl::device(), !first.is_cpu, first.name + " (OpenCL)"};
  }

  const plait::BackendInfo cuda = start_backend(rt, plait::cuda::backend());
  const bool has_gpu = cuda.why_absent.empty();
  require(has_gpu || choice == "auto", "--device cuda needs a GPU: " + cuda.why_absent);
  return {choice == "auto" ? plait::Place{} : plait::cuda::device(), has_gpu,
          has_gpu ? cuda.devices.front().name : workers};
}

}  // namespace example
