#pragma once

#include <concepts>
#include <cstddef>
#include <string>
#include <vector>

namespace plait {

/// A kind of device, such as CUDA. Each back end's header has a `backend()` function.
class Backend;

namespace detail {
struct Crew;

/// The first member of a Place, which is where the number of `{.on = 1}` would go.
struct NoNumber {
  NoNumber() = default;
  template <std::integral Number>
  NoNumber(Number /*number*/) {
    static_assert(!std::integral<Number>,
                  "plait: name a place as in {.on = plait::cpu} or {.on = plait::cuda::device(1)}");
  }
};
}  // namespace detail

struct DeviceInfo {
  std::string name;
  std::size_t memory = 0;  ///< In bytes.
  bool is_cpu = false;     ///< It shares the cores of the CPU workers.
  std::string bus_id =
      {};  ///< The PCI address as "0000:3b:00", if known. It is the same in every API.
};

struct BackendInfo {
  std::string name;
  std::vector<DeviceInfo> devices;
  std::string why_absent;  ///< Empty if there is a device.
};

/// Lists a back end's devices without starting them.
BackendInfo probe(const Backend& backend);

/// Where a task may run. The default is wherever its kernel has an implementation.
struct Place {
  detail::NoNumber no_number = {};
  bool cpu_only = false;
  const Backend* backend = nullptr;  ///< Only on devices of this back end.
  int index = -1;                    ///< Only on this one of them, unless negative.
  bool blocks = false;               ///< On the CPU, but on a thread that is not a worker.
  detail::Crew* crew = nullptr;      ///< On the CPU, only on these workers: `Runtime::workers`.
  short stream = -1;  ///< On a device with a fixed number of streams, only in this one.
};

inline constexpr Place cpu{.cpu_only = true};

/// For tasks that mostly wait, such as for a file. They take no CPU worker away.
inline constexpr Place io{.cpu_only = true, .blocks = true};

}  // namespace plait
