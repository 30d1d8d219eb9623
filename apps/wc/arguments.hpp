#pragma once

#include <string>
#include <variant>
#include <vector>

namespace plait::wc {

struct Columns {
  bool lines = false;
  bool words = false;
  bool bytes = false;

  [[nodiscard]] int count() const { return int{lines} + int{words} + int{bytes}; }
};

struct Arguments {
  Columns columns;
  std::string device = "auto";
  std::vector<std::string> files;
};

/// Gives an exit status instead if it has printed help, the version or a usage error.
std::variant<Arguments, int> parse_arguments(int argc, char** argv);

}  // namespace plait::wc
