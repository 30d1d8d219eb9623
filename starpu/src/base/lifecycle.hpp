#pragma once

#include <vector>

#include "base/state.hpp"

namespace plait::starpu {

/// A family's share of starting and stopping. Any of the functions may be null.
struct Lifecycle {
  /// Families start in this order, and stop in reverse. CPU workers are numbered after `devices`,
  /// and tasks can be submitted from `last` on.
  enum class Stage { devices, data, models, tasks, last };

  Stage stage;
  /// Before the runtime exists.
  void (*configure)(const starpu_conf& conf, Config& config) = nullptr;
  void (*start)(State& state) = nullptr;
  /// The runtime still exists, and has no task left.
  void (*stop)(State& state) = nullptr;
};

/// A constant of this type enlists a family when the library is loaded.
struct Enlisted {
  explicit Enlisted(const Lifecycle& family) noexcept;
};

/// In the order of starting.
const std::vector<Lifecycle>& families();

}  // namespace plait::starpu
