#pragma once

#include <cstddef>
#include <cstdint>

#include <plait/layout.hpp>

namespace plait::detail {

inline std::byte* start_of(const Region& region) {
  return static_cast<std::byte*>(const_cast<void*>(region.data));
}

inline std::uintptr_t address_of(const Region& region) {
  return reinterpret_cast<std::uintptr_t>(region.data);
}

/// The same bytes, as one run if there are no gaps between the runs.
inline Region flattened(Region region) {
  if (region.count == 1 || region.pitch == region.bytes) {
    region.pitch = region.bytes *= region.count;
    region.count = 1;
  }
  return region;
}

}  // namespace plait::detail
