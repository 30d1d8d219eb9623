#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <plait/backend.hpp>

namespace plait {

/// Names a submitted task. It owns nothing and stays valid after the task has finished.
/// A default-constructed one counts as finished.
struct Task {
  std::uint64_t id = 0;
  std::uint64_t runtime = 0;
};

struct TaskOptions {
  std::string_view name = {};    ///< For error messages. It is copied. Default: the kernel's name.
  int priority = 0;              ///< Among tasks that are ready, a higher one starts first.
  std::vector<Task> after = {};  ///< Tasks that must finish first, whatever data they use.
  Place on = {};
};

}  // namespace plait
