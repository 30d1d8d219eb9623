// What the steps of a random program are called in its trace.
#pragma once

#include <array>
#include <cstddef>
#include <string>

#include "support/testbed.hpp"

namespace plait::test {

inline std::string name_of(std::size_t index) { return std::to_string(index); }

inline const char* name_of(Mode mode) {
  constexpr std::array names{"read", "write", "update", "commute", "reduce", "scratch"};
  return names.at(static_cast<std::size_t>(mode));
}

inline const char* name_of(Impls impls) {
  constexpr std::array names{"for both", "for the CPU", "for devices", "without a kernel"};
  return names.at(static_cast<std::size_t>(impls));
}

inline std::string name_of(Place place) {
  if (place.blocks) return "io";
  if (place.backend != nullptr) return "device " + std::to_string(place.index);
  return place.cpu_only ? "the CPU" : "any";
}

}  // namespace plait::test
