// The default rule for choosing among the places that can run a task.
#pragma once

#include <cstddef>
#include <vector>

#include "sched/models.hpp"

namespace plait::detail {

class Driver;

/// One place, with predictions in nanoseconds.
struct Option {
  Driver* driver = nullptr;  ///< Null for the CPU.
  Estimate* estimate = nullptr;
  float wait = 0;
  float transfer = 0;
  float run = 0;
};

/// The CPU comes first, if it is one.
using Options = std::vector<Option>;

struct Verdict {
  std::size_t index;
  bool is_trial = false;
};

Verdict judge(const Options& options, KernelModel& model);

}  // namespace plait::detail
