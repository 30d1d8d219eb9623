#include "sched/plan.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>
#include <queue>
#include <tuple>
#include <utility>

namespace plait::detail {
namespace {

// In nanoseconds: for a result to reach another core, and for a team to gather and part.
constexpr double hand_over = 400;
constexpr double gathering = 4000;
// Shorter steps are timed mostly for the cache misses that more lanes would only multiply.
constexpr double least_mean_cost = 100;

/// Plays a run through, handing each step to the lane where it can start first.
class Simulation {
 public:
  Simulation(const StepGraph& graph, std::span<const float> costs, std::size_t workers)
      : graph_(graph), costs_(costs), steps_(costs.size()), free_at_(workers), lanes_(workers) {
    for (auto step = static_cast<std::uint32_t>(costs.size()); step-- > 0;) {
      State& state = steps_[step];
      state.path += costs[step];
      state.missing = graph.before(step).size();
      if (state.missing == 0) coming_.emplace(0, step);
      for (const std::uint32_t earlier : graph.before(step)) {
        steps_[earlier].after.push_back(step);
        steps_[earlier].path = std::max(steps_[earlier].path, state.path);
      }
    }
  }

  /// Returns when the last step ends.
  double run() {
    while (!coming_.empty() || !available_.empty()) {
      double now = *std::min_element(free_at_.begin(), free_at_.end());
      if (available_.empty()) now = std::max(now, coming_.top().first);
      for (; !coming_.empty() && coming_.top().first <= now; coming_.pop())
        available_.emplace(-steps_[coming_.top().second].path, coming_.top().second);
      const std::uint32_t step = available_.top().second;
      available_.pop();
      place(step);
    }
    return *std::max_element(free_at_.begin(), free_at_.end());
  }

  Lanes take_lanes() {
    std::erase_if(lanes_, [](const auto& lane) { return lane.empty(); });
    return std::move(lanes_);
  }

 private:
  struct State {
    double path = 0;
    double ready_at = 0;
    double end = 0;
    std::size_t lane = 0;
    std::size_t missing = 0;
    std::vector<std::uint32_t> after;
  };
  using Entry = std::pair<double, std::uint32_t>;
  using Heap = std::priority_queue<Entry, std::vector<Entry>, std::greater<>>;

  void place(std::uint32_t step) {
    State& state = steps_[step];
    // Of lanes with the same start, the one that holds most inputs, and then the one least idle.
    std::tuple<double, int, double> best{std::numeric_limits<double>::infinity(), 0, 0};
    for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
      double start = free_at_[lane];
      int foreign = 0;
      for (const std::uint32_t earlier : graph_.before(step)) {
        if (steps_[earlier].lane == lane) continue;
        start = std::max(start, steps_[earlier].end + hand_over);
        ++foreign;
      }
      const std::tuple bid(start, foreign, -free_at_[lane]);
      if (bid >= best) continue;
      best = bid;
      state.lane = lane;
    }
    free_at_[state.lane] = state.end = std::get<0>(best) + costs_[step];
    lanes_[state.lane].push_back(step);
    for (const std::uint32_t later : state.after) {
      State& next = steps_[later];
      next.ready_at = std::max(next.ready_at, state.end);
      if (--next.missing == 0) coming_.emplace(next.ready_at, later);
    }
  }

  const StepGraph& graph_;
  std::span<const float> costs_;
  std::vector<State> steps_;
  std::vector<double> free_at_;
  Lanes lanes_;
  Heap coming_;     ///< By the time at which their inputs are done.
  Heap available_;  ///< By their remaining path.
};

}  // namespace

Lanes plan_lanes(const StepGraph& graph, std::span<const float> costs, std::size_t workers) {
  const double alone = std::accumulate(costs.begin(), costs.end(), 0.0);
  if (workers > 1 && alone > gathering &&
      alone > least_mean_cost * static_cast<double>(costs.size())) {
    Simulation simulation(graph, costs, workers);
    if (simulation.run() + gathering < 0.8 * alone) return simulation.take_lanes();
  }
  Lanes single(1, std::vector<std::uint32_t>(costs.size()));
  std::iota(single[0].begin(), single[0].end(), 0);
  return single;
}

}  // namespace plait::detail
