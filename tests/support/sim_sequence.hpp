#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "device/device.hpp"
#include "support/sim_backend.hpp"

namespace plait::sim {

/// Like a CUDA graph, it keeps what the steps enqueued and runs that again until their data moves.
/// It keeps no order but that of `after`, so a missing edge or a stale view gives a wrong result.
class Sequence final : public detail::Sequence {
 public:
  using CallKernel = std::function<void(const detail::Step&, const Sink&)>;
  using Launch = std::function<void(detail::Queue, long kernels, bool replayed, Work)>;

  Sequence(CallKernel call_kernel, Launch launch)
      : call_kernel_(std::move(call_kernel)), launch_(std::move(launch)) {}

  void launch(detail::Queue queue, std::span<const detail::Step> steps, bool moved) override {
    if (moved) captured_.reset();
    const bool replayed = captured_ != nullptr;
    if (!replayed) captured_ = capture(steps);
    const auto has_kernel = [](const detail::Step& step) { return step.entry != nullptr; };
    launch_(queue, std::ranges::count_if(steps, has_kernel), replayed, [all = captured_] {
      for (const auto& level : *all)
        for (const auto& step : level)
          for (const Work& work : step) work();
    });
  }

 private:
  /// The work of each step, by the length of the longest chain before it. Later steps come first.
  using Levels = std::vector<std::deque<std::vector<Work>>>;

  [[nodiscard]] std::shared_ptr<const Levels> capture(std::span<const detail::Step> steps) const {
    auto levels = std::make_shared<Levels>();
    std::vector<std::size_t> depths;
    for (const detail::Step& step : steps) {
      std::size_t depth = 0;
      for (const std::uint32_t earlier : step.after)
        depth = std::max(depth, depths.at(earlier) + 1);
      depths.push_back(depth);
      if (depth == levels->size()) levels->emplace_back();
      auto& works = (*levels)[depth].emplace_front();
      if (step.entry != nullptr)
        call_kernel_(step, [&](Work work) { works.push_back(std::move(work)); });
    }
    return levels;
  }

  CallKernel call_kernel_;
  Launch launch_;
  std::shared_ptr<const Levels> captured_;
};

}  // namespace plait::sim
