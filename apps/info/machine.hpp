#pragma once

#include <cstddef>
#include <vector>

#include <plait/backend.hpp>

namespace plait::info {

/// What a runtime with default settings finds on this machine.
struct Machine {
  unsigned cpu_workers = 0;
  std::size_t host_memory = 0;  ///< In bytes.
  std::vector<BackendInfo> backends;
};

/// Starts no device.
Machine survey();

}  // namespace plait::info
