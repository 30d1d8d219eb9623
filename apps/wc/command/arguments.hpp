#pragma once

#include <optional>
#include <span>
#include <string>

#include "wc/text.hpp"

namespace plait::wc {

enum class Total { automatic, always, only, never };

struct Arguments {
  Wanted wanted;
  Total total = Total::automatic;
  std::string device;
  bool debug = false;
  std::optional<std::string> list;  ///< Of `--files0-from`.
  std::span<char* const> files;
};

/// Gives nothing if there is no more to do, as after `--help`. Throws for a mistake.
std::optional<Arguments> parse_arguments(int argc, char** argv);

}  // namespace plait::wc
