#pragma once

#include <string>

#include <plait/mpi.hpp>

#include "common/device.hpp"

namespace example {

/// Says what runs the tasks, with this rank's device standing for the others'.
inline std::string on_all(plait::mpi::Runtime& rt, const Device& device) {
  const int ranks = rt.world().size();
  return ranks == 1 ? device.description
                    : std::to_string(ranks) + " ranks with " + device.description;
}

}  // namespace example
