#pragma once

#include <optional>

#include <plait/runtime.hpp>

namespace plait::tool {

/// A runtime that starts at its first use, which a small input never makes. It is for tasks that
/// have no choice of places, so it keeps no timings.
class LazyRuntime {
 public:
  [[nodiscard]] bool has_started() const { return runtime_.has_value(); }

  Runtime& get() {
    if (!runtime_) runtime_.emplace(Config{.model_directory = ""});
    return *runtime_;
  }

 private:
  std::optional<Runtime> runtime_;
};

}  // namespace plait::tool
