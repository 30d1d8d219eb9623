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
  /// What the task costs there in the long run: its share of the place's time, and of transfers
  /// that other tasks profit from too.
  float share = 0;
};

using Options = std::vector<Option>;

struct Verdict {
  std::size_t index;
  bool is_trial = false;
};

Verdict judge(const Options& options, KernelModel& model);

}  // namespace plait::detail
