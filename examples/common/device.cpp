#include "common/device.hpp"

#include <fmt/format.h>

#include <plait/cuda.hpp>

namespace example {

Device start_device(plait::Runtime& rt, const std::string& choice) {
  const std::string workers = fmt::format("{} CPU workers", rt.cpu_workers());
  if (choice == "cpu") return {plait::cpu, false, workers};

  const plait::BackendInfo cuda = plait::probe(plait::cuda::backend());
  const bool has_gpu = rt.start(plait::cuda::backend()) > 0;
  require(has_gpu || choice == "auto",
          "--device cuda needs a GPU: " +
              (cuda.devices.empty() ? cuda.why_absent : "PLAIT_MAX_DEVICES allows none"));
  return {choice == "auto" ? plait::Place{} : plait::cuda::device(), has_gpu,
          has_gpu ? cuda.devices.front().name : workers};
}

}  // namespace example
