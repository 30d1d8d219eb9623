#include "sched/step_graph.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <utility>

#include "data/node.hpp"
#include "graph/access_order.hpp"

namespace plait::detail {
namespace {

// AccessOrder only compares references, so step numbers can stand in for them.
TaskRef ref_of(std::size_t step) { return TaskRef(step + 1); }

void append(std::vector<std::uint32_t>& steps, std::span<const TaskRef> refs) {
  for (const TaskRef ref : refs) steps.push_back(static_cast<std::uint32_t>(ref.bits() - 1));
}

}  // namespace

std::uint32_t StepGraph::add(Step step, std::span<const std::uint32_t> before) {
  const auto start = edges_.insert(edges_.end(), before.begin(), before.end());
  std::sort(start, edges_.end());
  edges_.erase(std::unique(start, edges_.end()), edges_.end());
  starts_.push_back(edges_.size());
  steps_.push_back(step);
  return static_cast<std::uint32_t>(steps_.size() - 1);
}

StepGraph::StepGraph(std::span<const RecordedTask> tasks, std::size_t workers) {
  std::map<std::pair<const Node*, bool>, AccessOrder> orders;
  std::vector<std::uint32_t> end_of;
  std::vector<std::uint32_t> before;
  std::vector<std::pair<AccessOrder*, Mode>> accesses;

  for (const RecordedTask& task : tasks) {
    accesses.clear();
    for (const auto& [node, mode] : task.uses) {
      if (is_private(mode) && workers != 0) continue;
      // Submission order is one of the orders that commuters and reducers allow.
      const Mode plain = mode == Mode::read ? Mode::read : Mode::update;
      AccessOrder& order = orders[{node, mode == Mode::scratch}];
      if (!order.admits(plain)) {
        before.clear();
        append(before, order.group());
        order.collapse(ref_of(add({join, 0, 0}, before)), plain);
      }
      accesses.emplace_back(&order, plain);
    }

    const std::size_t items =
        task.type->items == nullptr ? 0 : task.type->items(task.closure.get());
    const std::size_t slices = std::max<std::size_t>(1, std::min(workers, items));
    const std::size_t end = steps_.size() + (slices > 1 ? slices : 0);
    before.clear();
    for (const std::uint32_t earlier : task.after) before.push_back(end_of[earlier]);
    for (const auto& [order, mode] : accesses) {
      std::array<TaskRef, AccessOrder::capacity + 1> found{};
      EdgeWriter edges{found.data(), ref_of(0), ref_of(end)};
      order->add(mode, edges);
      append(before, {found.data(), edges.end});
    }

    const auto index = static_cast<std::uint32_t>(end_of.size());
    for (std::size_t slice = 0; slice < slices; ++slice)
      add({index, slice_start(items, slices, slice), slice_start(items, slices, slice + 1)},
          before);
    if (slices > 1) {
      before.resize(slices);
      std::iota(before.begin(), before.end(), end - slices);
      add({join, 0, 0}, before);
    }
    end_of.push_back(static_cast<std::uint32_t>(end));
  }
}

}  // namespace plait::detail
