// What all families share between starpu_init and starpu_shutdown.
#pragma once

#include <starpu.h>

#include <array>
#include <atomic>
#include <string>
#include <vector>

#include <plait/runtime.hpp>

#include "base/misuse.hpp"

namespace plait::detail {
class Tracer;
}

namespace plait::starpu {

struct WorkerInfo {
  /// In any of the device's streams.
  [[nodiscard]] bool is_on(const Place& device) const {
    return place.backend == device.backend && place.index == device.index;
  }

  starpu_worker_archtype type;
  int devid;             ///< Counts the usable devices of its type, or the CPU workers.
  unsigned memory_node;  ///< 0 for a CPU worker, else 1 + the id of its device's first.
  Place place;
  std::string name;
};

/// How a codelet's function is called on one kind of device.
struct DeviceKind {
  const Backend* backend = nullptr;
  /// The worker whose queue the core's launch context names.
  int (*enter)(void* context) = nullptr;
  /// Waits until that queue is empty.
  void (*drain)(void* context) = nullptr;
};

struct State {
  State(const starpu_conf& settings, const Config& config);

  /// Gives a started device the next worker id and memory node.
  void add_device(starpu_worker_archtype type, const Place& place, const std::string& name);

  Runtime runtime;
  detail::Core& core;
  detail::Tracer* const tracer;
  bool names_tasks;        ///< Whether anything would show the names, which cost time to copy.
  const starpu_conf conf;  ///< With the environment applied.
  std::vector<WorkerInfo> workers;  ///< Devices, then CPU workers. Fixed once started.
  int first_cpu = 0;
  std::array<DeviceKind, STARPU_OPENCL_WORKER + 1> kinds;  ///< By type of worker.
  /// For a layer above that adds tasks which no wait for all tasks waits for: counts the others.
  std::atomic<std::uint64_t (*)(const State& state)> unfinished{nullptr};
};

/// Null while the runtime is not started.
[[gnu::visibility("hidden")]] extern State* started;

inline State& state(const char* call) {
  if (started == nullptr) [[unlikely]]
    misuse(call, "starpu_init has not been called");
  return *started;
}

/// Misuse if there is no such worker.
const WorkerInfo& worker(const char* call, int id);

/// Marks the thread as being in a kernel or a callback while it lives.
class MustNotBlock {
 public:
  MustNotBlock();
  MustNotBlock(const MustNotBlock&) = delete;
  MustNotBlock& operator=(const MustNotBlock&) = delete;
  ~MustNotBlock();
};

[[nodiscard]] bool may_block();
/// For calls that wait: misuse in a kernel or a callback.
void require_may_block(const char* call);

}  // namespace plait::starpu
