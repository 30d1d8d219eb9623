#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <memory>
#include <utility>
#include <vector>

#include "data/node.hpp"
#include "graph/edges.hpp"
#include "sched/executor.hpp"

namespace plait::detail {

/// Whether the accesses so far have ended. Submitting side only.
inline bool are_done(const TaskPool& pool, const AccessOrder& order) {
  const auto done = [&](TaskRef task) {
    return task < pool.horizon() || is_met(pool, task.at(Phase::done));
  };
  return done(order.writer()) && std::all_of(order.group().begin(), order.group().end(), done);
}

/// Small nodes that were dropped while they had tasks. A later drop or wait frees them, mostly on
/// the thread that made them: a task that did so would move each one to a worker's core and its
/// memory back, which costs several times as much as the node's whole life. Submitting side only.
class Leftovers {
 public:
  /// Whether the node fits, and nobody can tell when it goes.
  [[nodiscard]] bool admits(const Node& node) const {
    return node.bytes() < largest && total_ < most && node.layout->is_bytes && !node.registered &&
           !node.met_device && !node.turns && !node.privates && !node.scratch &&
           node.spill == nullptr && node.cuts.empty() &&
           (!node.keepsake || node.keepsake->may_linger());
  }

  void add(std::unique_ptr<Node> node) {
    nodes_.push_back(std::move(node));
    total_ += weight(*nodes_.back());
  }

  /// The oldest, if its tasks are done. Young ones are not worth a look, which would take a cache
  /// line from a worker.
  std::unique_ptr<Node> take_old(Executor& executor) {
    return nodes_.size() > young ? take_first(executor) : nullptr;
  }

  /// With no task left. A hold counts as finished before it ends, so its node stays.
  std::vector<std::unique_ptr<Node>> take_all(Executor& executor) {
    std::vector<std::unique_ptr<Node>> taken;
    taken.reserve(nodes_.size());
    std::partition(nodes_.begin(), nodes_.end(),
                   [&](const auto& node) { return are_done(executor.pool, node->order); });
    while (auto node = take_first(executor)) taken.push_back(std::move(node));
    return taken;
  }

 private:
  static constexpr std::size_t young = 32;
  static constexpr std::size_t largest = std::size_t{64} << 10;
  static constexpr std::size_t most = std::size_t{16} << 20;

  static std::size_t weight(const Node& node) { return node.bytes() + sizeof node; }

  std::unique_ptr<Node> take_first(Executor& executor) {
    if (nodes_.empty() || !are_done(executor.pool, nodes_.front()->order)) return nullptr;
    auto node = std::move(nodes_.front());
    nodes_.pop_front();
    total_ -= weight(*node);
    executor.failures.forget(*node);
    return node;
  }

  std::deque<std::unique_ptr<Node>> nodes_;
  std::size_t total_ = 0;
};

}  // namespace plait::detail
