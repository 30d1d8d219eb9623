#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "data/node.hpp"

namespace plait::detail {

/// The program's memory that is registered. Two handles over the same bytes would not order
/// their tasks, so the second is refused. Of a strided region, only the first run is tracked.
class Registry {
 public:
  Registry() = default;
  Registry(const Registry&) = delete;
  Registry& operator=(const Registry&) = delete;

  void add(const Node& node);
  void remove(const Node& node);

 private:
  struct Range {
    std::uintptr_t end;
    const Node* node;
  };
  using Ranges = std::map<std::uintptr_t, Range>;

  /// Like `lower_bound`. Programs mostly go through their memory in order, which needs no search.
  Ranges::iterator seek(std::uintptr_t address);

  Ranges ranges_;                            ///< Disjoint, by their start.
  Ranges::iterator finger_ = ranges_.end();  ///< Just behind the last change.
};

/// The registered nodes that wait() has work for: a reduction to merge, or copies on devices.
class Unsettled {
 public:
  void add(Node& node) {
    if (node.unsettled_at != 0) return;
    nodes_.push_back(&node);
    node.unsettled_at = static_cast<std::uint32_t>(nodes_.size());
  }
  void remove(Node& node) {
    if (node.unsettled_at == 0) return;
    nodes_.back()->unsettled_at = node.unsettled_at;
    nodes_[node.unsettled_at - 1] = nodes_.back();
    nodes_.pop_back();
    node.unsettled_at = 0;
  }
  [[nodiscard]] const std::vector<Node*>& nodes() const { return nodes_; }

 private:
  std::vector<Node*> nodes_;
};

}  // namespace plait::detail
