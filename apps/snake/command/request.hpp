#pragma once

#include <optional>
#include <string>
#include <vector>

#include "snake/fit/snake.hpp"

namespace plait::snake {

/// The names of files. An empty one is not wanted.
struct Outputs {
  std::string mask;
  std::string polygon;
  std::string overlay;
  std::string json;
};

/// What the command line asks for. Its names may still be patterns.
struct Request {
  std::vector<std::string> images;
  Outputs outputs;
  std::string init_file;
  unsigned page = 0;
  std::optional<double> ignore;
  Options options;
};

/// Gives nothing if there is no more to do, as after `--help`. Throws for a mistake.
std::optional<Request> parse_request(int argc, char** argv);

}  // namespace plait::snake
