#include "sched/replay.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "data/private_copies.hpp"
#include "sched/failures.hpp"
#include "sched/plan.hpp"

namespace plait::detail {
namespace {

constexpr float guessed_cost = 5000;
constexpr float clock_cost = 25;

}  // namespace

Replay::Replay(std::span<const RecordedTask> tasks, std::vector<void*> views, std::size_t workers,
               const Inspection& inspection)
    : tasks_(tasks),
      views_(std::move(views)),
      workers_(workers),
      inspection_(inspection),
      graph_(tasks, workers) {
  std::size_t count = 0;
  for (const RecordedTask& task : tasks)
    first_view_.push_back(std::exchange(count, count + task.uses.size()));
  for (const auto& step : graph_.steps())
    costs_.push_back(step.task == StepGraph::join ? 0 : guessed_cost);
}

void Replay::plan() {
  // Rounded to two bits, so that noise does not break the symmetry of tasks that are alike.
  std::vector<float> rounded = costs_;
  for (float& cost : rounded)
    cost = std::bit_cast<float>((std::bit_cast<std::uint32_t>(cost) + (1U << 20)) >> 21 << 21);
  const Lanes planned =
      inspection_.seed ? Lanes{inspection_.shuffle(graph_)} : plan_lanes(graph_, rounded, workers_);

  std::vector<std::pair<std::uint32_t, std::uint32_t>> done_at(costs_.size());
  for (std::uint32_t lane = 0; lane < planned.size(); ++lane)
    for (std::uint32_t i = 0; i < planned[lane].size(); ++i)
      done_at[planned[lane][i]] = {lane, i + 1};

  lanes_ = std::vector<Lane>(planned.size());
  for (std::size_t l = 0; l < planned.size(); ++l) {
    Lane& lane = lanes_[l];
    std::vector<std::uint32_t> known(planned.size());
    for (const std::uint32_t step : planned[l]) {
      const auto before = graph_.before(step);
      for (std::size_t i = before.size(); i-- > 0;) {
        const auto [other, steps] = done_at[before[i]];
        if (other == l || steps <= known[other]) continue;
        known[other] = steps;
        lane.waits.push_back({&lanes_[other].position, steps});
      }
      Item& item = lane.items.emplace_back(
          Item{nullptr, nullptr, nullptr, step, static_cast<std::uint32_t>(lane.waits.size())});
      const std::uint32_t index = graph_.steps()[step].task;
      if (index == StepGraph::join) continue;
      const RecordedTask& task = tasks_[index];
      item.closure = task.closure.get();
      item.views = views_.data() + first_view_[index];
      if (task.type->items == nullptr && !inspection_ &&
          std::none_of(task.uses.begin(), task.uses.end(),
                       [](const Use& use) { return is_private(use.mode); }))
        item.run = task.type->run;
    }
  }
}

std::size_t Replay::begin() {
  if (launches_ == 0 || measuring_) plan();
  ++launches_;
  // Launches 1 and 2, then ever more seldom: planning costs more than a launch of short steps.
  measuring_ =
      workers_ > 1 &&
      (launches_ == 2 || (std::has_single_bit(launches_) && std::countr_zero(launches_) % 4 == 0));
  observed_ = measuring_ || tracer_ != nullptr;
  return lanes_.size();
}

void Replay::trace(Tracer& tracer, TaskRef launch) {
  tracer_ = &tracer;
  launch_ = launch;
  if (traced_steps_.size == 0) {
    const auto& steps = graph_.steps();
    std::vector<Tracer::Step> listed;
    for (std::size_t index = 0, whole = 0; index < steps.size(); ++index) {
      const std::uint32_t task = steps[index].task;
      if (task == StepGraph::join || task != steps[whole].task) whole = index;
      listed.push_back({task == StepGraph::join ? std::string_view() : tasks_[task].label, whole,
                        graph_.before(index)});
    }
    traced_steps_ = tracer.keep(listed);
  }
  tracer.replays(launch, traced_steps_);
}

inline void Replay::run(const Item& item, unsigned worker) {
  try {
    if (item.run != nullptr) [[likely]]
      return item.run(item.closure, item.views);
    const auto [index, first, last] = graph_.steps()[item.step];
    if (index == StepGraph::join || tasks_[index].type->run == nullptr) return;
    const RecordedTask& task = tasks_[index];
    void* const* views = views_for(worker, {item.views, task.uses.size()},
                                   [&](std::size_t i) { return task.uses[i].mode; });
    if (inspection_)
      inspection_.run(task, views);
    else if (task.type->items != nullptr)
      task.type->run_slice(item.closure, views, first, last);
    else
      task.type->run(item.closure, views);
  } catch (...) {
    throw StepFailure{tasks_[graph_.steps()[item.step].task].description, std::current_exception()};
  }
}

void Replay::run_observed(const Item& item, unsigned worker) {
  const Ticks traced_start = tracer_ != nullptr ? ticks() : 0;
  const auto start = measuring_ ? Clock::now() : Clock::time_point();
  run(item, worker);
  if (measuring_) {
    const float cost =
        std::max(1.F, static_cast<float>((Clock::now() - start).count()) - clock_cost);
    // Disturbances only ever add time, so a longer one counts little.
    float& known = costs_[item.step];
    known = launches_ == 1 ? cost : std::min(cost, launches_ == 2 ? known : 2 * known);
  }
  if (tracer_ != nullptr) tracer_->stepped(launch_, item.step, traced_start);
}

bool Replay::advance(std::size_t index, unsigned worker) {
  Lane& lane = lanes_[index];
  const std::span<const Item> items = lane.items;
  const std::uint64_t base = launches_ << 32;
  std::size_t at = std::max(base, lane.position.load(std::memory_order_relaxed)) - base;
  for (std::uint32_t wait = at == 0 ? 0 : items[at - 1].waits_end; at < items.size(); ++at) {
    const Item& item = items[at];
    if (at + 1 < items.size()) {
      __builtin_prefetch(items[at + 1].closure);
      __builtin_prefetch(items[at + 1].views);
    }
    for (; wait < item.waits_end; ++wait)
      if (lane.waits[wait].lane->load(std::memory_order_acquire) < base + lane.waits[wait].steps)
        return false;

    if (!observed_) [[likely]]
      run(item, worker);
    else
      run_observed(item, worker);
    lane.position.store(base + at + 1, std::memory_order_release);
  }
  return true;
}

}  // namespace plait::detail
