// Fits a task's arguments to a kernel.
#pragma once

#include "source/module.hpp"

namespace plait::detail {

/// Throws if the arguments contradict what is known of the parameters.
void check_arguments(const Signature& signature, const Arguments& arguments);

/// Empty if there is nothing to launch.
std::optional<Shape> shape_of(const Grid& grid, const Signature& signature,
                              const Arguments& arguments);

}  // namespace plait::detail
