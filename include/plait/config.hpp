#pragma once

#include <cstddef>

namespace plait {

/// Settings of one runtime. A value given here wins over the environment.
struct Config {
  /// CPU worker threads. 0: PLAIT_CPU_WORKERS, else one per CPU that the affinity mask and the
  /// container's quota allow.
  unsigned cpu_workers = 0;

  /// Devices to use of each back end, at most. Negative: PLAIT_MAX_DEVICES, else all.
  int max_devices = -1;

  /// Bytes of data to keep on each device, at most. 0: nine tenths of its free memory.
  std::size_t device_memory = 0;

  /// About this many unfinished tasks make `submit` wait for the workers.
  std::size_t max_pending = 32768;
};

}  // namespace plait
