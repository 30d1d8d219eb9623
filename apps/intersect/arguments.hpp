#pragma once

#include <optional>
#include <string>

#include "intersect/stream/files.hpp"

namespace plait::intersect {

struct Arguments {
  Request request;
  bool count = false;
  std::string output = "-";
};

/// Gives nothing if there is no more to do, as after `--help`. Throws for a mistake.
std::optional<Arguments> parse_arguments(int argc, char** argv);

}  // namespace plait::intersect
