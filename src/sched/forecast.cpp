#include "sched/forecast.hpp"

#include <algorithm>

namespace plait::detail {
namespace {

// A place that has lost is tried again once the trial is this small a part of the work since.
constexpr float trial_budget = 0.01F;
// In nanoseconds: smaller gains drown in the errors of the predictions. Waits are predicted worst.
constexpr float least_gain_by_speed = 50'000;
constexpr float least_gain_by_waiting = 2'000'000;

float finish(const Option& option) { return option.wait + option.transfer + option.run; }

/// A visitor's results have to travel back.
float visit(const Option& option) { return finish(option) + option.transfer; }

bool wants_trial(const Option& option, const Option& home, const KernelModel& model) {
  const unsigned samples = option.estimate->samples();
  // A device's first calls load code and make handles, so it always gets its full count.
  if (samples == 0 ||
      (samples < Estimate::settled && (option.driver != nullptr || option.run < 8 * home.run)))
    return true;
  return &option != &home && visit(option) + least_gain_by_waiting <
                                 trial_budget * model.since_trial.load(std::memory_order_relaxed);
}

/// The side that the outlook favours, and there the place where the task finishes first.
const Option& home_of(const Options& options, const KernelModel& model) {
  const bool has_cpu = options.front().driver == nullptr;
  if (has_cpu && model.advantage.load(std::memory_order_relaxed) <= 1) return options.front();
  return *std::min_element(options.begin() + (has_cpu ? 1 : 0), options.end(),
                           [](const Option& a, const Option& b) { return visit(a) < visit(b); });
}

}  // namespace

// A task leaves its home for the other side only if it finishes clearly sooner there.
Verdict judge(const Options& options, KernelModel& model) {
  const Option& home = home_of(options, model);
  for (std::size_t i = 0; i < options.size(); ++i) {
    if (!wants_trial(options[i], home, model) || !options[i].estimate->begin_trial()) continue;
    model.since_trial.store(0, std::memory_order_relaxed);
    return {i, true};
  }
  model.since_trial.store(model.since_trial.load(std::memory_order_relaxed) + home.run,
                          std::memory_order_relaxed);

  // Kernels overlap on a device, so its backlog overstates the wait. That must not drive tasks
  // away.
  const float wait = home.driver == nullptr ? home.wait : home.wait / 2;
  const Option* best = &home;
  for (const Option& other : options) {
    if ((other.driver == nullptr) == (home.driver == nullptr) || other.estimate->samples() == 0 ||
        home.estimate->samples() == 0)
      continue;
    const float bid = 2 * visit(other);
    // The transfers to home are not counted, since the tasks that follow there share them.
    const bool is_faster = 2 * (other.run + 2 * other.transfer) + least_gain_by_speed < home.run &&
                           visit(other) < finish(home);
    if ((is_faster || bid + least_gain_by_waiting < wait + home.run) &&
        (best == &home || visit(other) < visit(*best)))
      best = &other;
  }
  return {static_cast<std::size_t>(best - options.data())};
}

}  // namespace plait::detail
