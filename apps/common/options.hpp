// The parts of their descriptions that the tools share.
#pragma once

#include <string>
#include <utility>

#include "cli/command.hpp"

namespace plait::tool {

/// `others` are the choices besides "auto" and "cpu".
inline cli::Option device_option(std::string& device, cli::Words others) {
  device = "auto";
  others.insert(others.begin(), {"auto", "cpu"});
  return cli::choice("--device", "DEVICE", device, std::move(others), "Where to compute");
}

inline cli::Entry workers_variable() {
  return {"PLAIT_CPU_WORKERS",
          "The number of worker threads. The default follows the affinity mask and the "
          "container's quota"};
}

}  // namespace plait::tool
