// Where the bytes of a part's packed copy lie in the packed copy of its whole.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "data/node.hpp"

namespace plait::detail {

/// `count` runs of `bytes` bytes. In the part's copy they follow each other without gaps.
struct Overlay {
  const Node* part;
  std::size_t in_part;
  std::size_t in_whole;
  std::size_t pitch;  ///< In the whole's copy.
  std::size_t bytes;
  std::size_t count;
};

/// Empty unless the parts add up to the whole, and each of their regions has one pitch there.
std::optional<std::vector<Overlay>> overlays_of(const Node& whole, std::span<const Use> parts);

}  // namespace plait::detail
