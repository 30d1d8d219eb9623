#include "data/overlay.hpp"

#include <algorithm>

#include "base/regions.hpp"

namespace plait::detail {
namespace {

/// `outer` is flattened.
std::optional<Overlay> locate(const Node& part, const Region& inner, const Region& outer) {
  if (address_of(inner) < address_of(outer) || outer.pitch < outer.bytes) return std::nullopt;
  const std::size_t run = (address_of(inner) - address_of(outer)) / outer.pitch;
  const std::size_t within = (address_of(inner) - address_of(outer)) % outer.pitch;
  if (run >= outer.count) return std::nullopt;
  Overlay found{&part,       inner.offset, outer.offset + run * outer.bytes + within,
                inner.pitch, inner.bytes,  inner.count};
  if (inner.count == 1) found.pitch = inner.bytes;
  if (found.pitch < inner.bytes) return std::nullopt;
  if (within + (inner.count - 1) * found.pitch + inner.bytes <= outer.bytes) return found;

  const std::size_t stride = inner.pitch / outer.pitch;
  if (within + inner.bytes > outer.bytes || inner.pitch % outer.pitch != 0 ||
      run + (inner.count - 1) * stride >= outer.count)
    return std::nullopt;
  found.pitch = stride * outer.bytes;
  return found;
}

}  // namespace

std::optional<std::vector<Overlay>> overlays_of(const Node& whole, std::span<const Use> parts) {
  std::vector<Region> outer;
  std::size_t uncovered = 0;
  whole.for_each_region([&](const Region& region) {
    outer.push_back(flattened(region));
    uncovered += region.bytes * region.count;
  });

  std::vector<Overlay> overlays;
  bool fits = true;
  for (const Use& use : parts) {
    use.node->for_each_region([&](const Region& region) {
      uncovered -= region.bytes * region.count;
      fits = fits && std::any_of(outer.begin(), outer.end(), [&](const Region& around) {
               const auto found = locate(*use.node, region, around);
               if (found) overlays.push_back(*found);
               return found.has_value();
             });
    });
  }
  if (!fits || uncovered != 0) return std::nullopt;
  return overlays;
}

}  // namespace plait::detail
