// The --device option.
#pragma once

#include <string>
#include <vector>

#include <plait/plait.hpp>

#include "common/program.hpp"

namespace example {

struct Device {
  plait::Place place;
  bool is_gpu = false;
  std::string description;
};

/// Starts OpenCL for "opencl", nothing for "cpu", and CUDA otherwise. Throws if `choice` names a
/// back end that has no device.
Device start_device(plait::Runtime& rt, const std::string& choice);

/// `backends` are those that the program has kernels for.
inline void add_device_option(Program& program, std::string& choice,
                              std::vector<std::string> backends = {"cuda"}) {
  choice = "auto";
  backends.insert(backends.begin(), {"auto", "cpu"});
  program.one_of("--device", choice, backends, "Where the tasks run");
}

}  // namespace example
