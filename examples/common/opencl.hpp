// The --device option of an example that has an OpenCL kernel too. It is apart from device.hpp,
// because a program that names OpenCL needs its loader to start.
#pragma once

#include <string>

#include <plait/opencl.hpp>

#include "common/device.hpp"

namespace example {

inline void add_device_option_with_opencl(Program& program, std::string& choice) {
  add_device_option(program, choice, {"auto", "cpu", "cuda", "opencl"});
}

/// Like start_device. For "opencl" it throws if there is no such device.
inline Device start_any_device(plait::Runtime& rt, const std::string& choice) {
  if (choice != "opencl") return start_device(rt, choice);
  const auto found = start_backend(rt, plait::opencl::backend());
  require(found.why_absent.empty(), "--device opencl needs a device: " + found.why_absent);
  const plait::DeviceInfo& first = found.devices.front();
  return {plait::opencl::device(), !first.is_cpu, first.name + " (OpenCL)"};
}

}  // namespace example
