#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "base/listing.hpp"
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
    if (!is_listed(nodes_, node, &Node::unsettled_at)) enlist(nodes_, &node, &Node::unsettled_at);
  }
  void remove(Node& node) {
    if (is_listed(nodes_, node, &Node::unsettled_at)) unlist(nodes_, node, &Node::unsettled_at);
  }
  [[nodiscard]] const std::vector<Node*>& nodes() const { return nodes_; }

 private:
  std::vector<Node*> nodes_;
};

}  // namespace plait::detail
