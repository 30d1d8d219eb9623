// The polygon that --init gives.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "snake/fit/snake.hpp"

namespace plait::snake {

/// Four numbers are two corners of a box, and more are the vertices of a polygon. Text that is no
/// list of numbers gives nothing, and a list that is neither throws.
std::optional<Ring> parse_start(std::string_view text);

/// Leaves out vertices that repeat their neighbour, as the last of a closed ring does. Throws if
/// fewer than three remain.
Ring without_repeats(Ring ring);

/// Throws if the start misses the image, as one in a map's coordinates does.
void check_start(const Ring& start, std::size_t width, std::size_t height);

struct Bounds {
  Vertex least;
  Vertex most;
};
Bounds bounds_of(const Ring& ring);

/// The outline of the largest polygon in a GeoJSON file.
Ring read_start(const std::string& path);

}  // namespace plait::snake
