// A node's host memory as runs of bytes.
#pragma once

#include <cstddef>
#include <span>

#include "base/regions.hpp"
#include "data/node.hpp"

namespace plait::detail {

/// Calls `visit(run, is_pattern)`, in the order of a packed copy. A region without gaps is one run.
template <class Visit>
void for_each_run(const Node& node, Visit visit) {
  node.for_each_region([&](const Region& region) {
    const Region flat = flattened(region);
    for (std::size_t i = 0; i < flat.count; ++i)
      visit(std::span(start_of(flat) + i * flat.pitch, flat.bytes), flat.is_pattern);
  });
}

inline std::size_t bytes_in_runs(const Node& node) {
  std::size_t bytes = 0;
  node.for_each_region([&](const Region& region) { bytes += region.bytes * region.count; });
  return bytes;
}

}  // namespace plait::detail
