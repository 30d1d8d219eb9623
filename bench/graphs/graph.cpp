#include "graph.hpp"

#include <stdexcept>

#include "common/random.hpp"

namespace bench {
namespace {

template <class... Inputs>
void add(Graph& graph, std::uint32_t target, Inputs... inputs) {
  graph.steps.push_back(
      {static_cast<std::uint32_t>(graph.steps.size()), target, sizeof...(inputs), {inputs...}});
}

// Each of these appends one period of its graph.

void chain(Graph& graph, std::uint32_t /*width*/) {
  graph.cells = 1;
  add(graph, 0);
}

void wide(Graph& graph, std::uint32_t /*width*/) {
  graph.cells = 4096;
  for (std::uint32_t cell = 0; cell < graph.cells; ++cell) add(graph, cell);
}

/// Two rows, each a ring, that take turns.
void stencil(Graph& graph, std::uint32_t width) {
  graph.cells = std::size_t{2} * width;
  for (const std::uint32_t row : {0U, width}) {
    const std::uint32_t before = width - row;
    for (std::uint32_t i = 0; i < width; ++i)
      add(graph, row + i, before + (i + width - 1) % width, before + i, before + (i + 1) % width);
  }
}

/// A right-looking factorisation.
void cholesky(Graph& graph, std::uint32_t /*width*/) {
  constexpr std::uint32_t tiles = 48;
  const auto tile = [](std::uint32_t i, std::uint32_t j) { return i * (i + 1) / 2 + j; };
  graph.cells = tile(tiles, 0);
  for (std::uint32_t k = 0; k < tiles; ++k) {
    add(graph, tile(k, k));
    for (std::uint32_t i = k + 1; i < tiles; ++i) add(graph, tile(i, k), tile(k, k));
    for (std::uint32_t i = k + 1; i < tiles; ++i) {
      add(graph, tile(i, i), tile(i, k));
      for (std::uint32_t j = k + 1; j < i; ++j) add(graph, tile(i, j), tile(i, k), tile(j, k));
    }
  }
}

void random(Graph& graph, std::uint32_t /*width*/) {
  constexpr std::uint32_t cells = 1024;
  graph.cells = cells;
  std::uint64_t index = std::uint64_t{graph.steps.size()} << 16;
  const auto draw = [&] {
    return static_cast<std::uint32_t>(example::random_bits(index++) % cells);
  };
  for (;;) {
    const std::uint32_t target = draw();
    const std::uint32_t a = draw();
    const std::uint32_t b = draw();
    if (target != a && target != b && a != b) return add(graph, target, a, b);
  }
}

struct Shape {
  const char* name;
  void (*extend)(Graph&, std::uint32_t width);
};

constexpr std::array<Shape, 5> shapes{{{"chain", chain},
                                       {"wide", wide},
                                       {"stencil", stencil},
                                       {"cholesky", cholesky},
                                       {"random", random}}};

}  // namespace

std::vector<std::string> graph_names() {
  std::vector<std::string> names;
  names.reserve(shapes.size());
  for (const Shape& shape : shapes) names.emplace_back(shape.name);
  return names;
}

Graph make_graph(const std::string& name, std::size_t tasks, std::uint32_t width) {
  for (const Shape& shape : shapes) {
    if (name != shape.name) continue;
    Graph graph;
    while (graph.steps.size() < tasks) shape.extend(graph, width);
    graph.steps.resize(tasks);
    return graph;
  }
  throw std::invalid_argument("there is no graph named " + name);
}

}  // namespace bench
