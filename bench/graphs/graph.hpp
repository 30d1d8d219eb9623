// The task graphs, in a form that every runtime submits from.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace bench {

/// One task: it updates the cell `target` and reads the first `input_count` of `inputs`.
/// No cell appears twice in it.
struct Step {
  std::uint32_t id;
  std::uint32_t target;
  std::uint32_t input_count;
  std::array<std::uint32_t, 3> inputs;

  /// Calls `function(inputs...)`, for the runtimes that need the count at compile time.
  template <class F>
  void with_inputs(F&& function) const {
    switch (input_count) {
      case 0:
        return function();
      case 1:
        return function(inputs[0]);
      case 2:
        return function(inputs[0], inputs[1]);
      default:
        return function(inputs[0], inputs[1], inputs[2]);
    }
  }
};

struct Graph {
  std::size_t cells = 0;
  std::vector<Step> steps;
};

std::vector<std::string> graph_names();

/// The first `tasks` steps of a graph. Only the stencil has a `width`, which is at least 3.
Graph make_graph(const std::string& name, std::size_t tasks, std::uint32_t width);

}  // namespace bench
