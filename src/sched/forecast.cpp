#include "sched/forecast.hpp"

#include <algorithm>

namespace plait::detail {
namespace {

// A place that has lost is tried again once the trial is this small a part of the work since.
constexpr float trial_budget = 0.01F;
// Smaller gains drown in the errors of the predictions.
constexpr float least_gain = 200'000;

/// A visitor's results have to travel back.
float visit(const Option& option) { return option.wait + 2 * option.transfer + option.run; }

bool wants_trial(const Option& option, const Option& best, const KernelModel& model) {
  const unsigned samples = option.estimate->samples();
  // A device's first calls load code and make handles, so it always gets its full count.
  if (samples == 0 ||
      (samples < Estimate::settled && (option.driver != nullptr || option.share < 3 * best.share)))
    return true;
  return &option != &best &&
         visit(option) < trial_budget * model.since_trial.load(std::memory_order_relaxed);
}

}  // namespace

// Taking the earliest finish every time would scatter a graph over all places, and spend on
// transfers more than it gains. So a task has a home, where it costs least in the long run, and
// leaves only if it finishes clearly sooner elsewhere.
Verdict judge(const Options& options, KernelModel& model) {
  const Option& home =
      *std::min_element(options.begin(), options.end(), [](const Option& a, const Option& b) {
        return a.share != b.share ? a.share < b.share : a.wait < b.wait;
      });
  for (std::size_t i = 0; i < options.size(); ++i) {
    if (!wants_trial(options[i], home, model) || !options[i].estimate->begin_trial()) continue;
    model.since_trial.store(0, std::memory_order_relaxed);
    return {i, true};
  }
  model.since_trial.store(model.since_trial.load(std::memory_order_relaxed) + home.share,
                          std::memory_order_relaxed);

  const Option* best = &home;
  float finish = home.wait + home.transfer + home.run;
  for (const Option& other : options) {
    // Errors in the estimates cancel between devices of one kind.
    const bool alike = other.estimate == home.estimate;
    if (!alike && other.estimate->samples() == 0) continue;
    const float bid = alike ? visit(other) : 2 * visit(other) + least_gain;
    if (bid >= finish) continue;
    best = &other;
    finish = bid;
  }
  return {static_cast<std::size_t>(best - options.data())};
}

}  // namespace plait::detail
