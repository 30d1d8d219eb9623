// The start of --init, from GeoJSON.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include <cerrno>
#include <cmath>
#include <fstream>
#include <stdexcept>
#include <system_error>

#include "snake/command/start.hpp"

namespace plait::snake {
namespace {

using Node = nlohmann::json;

/// Null if there is none.
const Node& member(const Node& object, const char* key) {
  static const Node null;
  const auto found = object.find(key);
  return found == object.end() ? null : *found;
}

Ring outline_of(const Node& polygon) {
  if (!polygon.is_array() || polygon.empty() || !polygon[0].is_array())
    throw std::runtime_error("the coordinates of a Polygon are a list of rings");
  Ring ring;
  for (const Node& at : polygon[0]) {
    if (!at.is_array() || at.size() < 2 || !at[0].is_number() || !at[1].is_number())
      throw std::runtime_error("a position is a list of two numbers");
    ring.push_back({at[0].get<double>(), at[1].get<double>()});
  }
  return without_repeats(std::move(ring));
}

double enclosed_by(const Ring& ring) {
  double twice = 0;
  for (std::size_t i = 0, j = ring.size() - 1; i < ring.size(); j = i++)
    twice += ring[j].x * ring[i].y - ring[i].x * ring[j].y;
  return std::abs(twice) / 2;
}

Ring largest_outline(const Node& document) {
  Ring largest;
  const auto consider = [&](const Node& polygon) {
    Ring ring = outline_of(polygon);
    if (largest.empty() || enclosed_by(ring) > enclosed_by(largest)) largest = std::move(ring);
  };
  for (std::vector<const Node*> open{&document}; !open.empty();) {
    const Node& node = *open.back();
    open.pop_back();
    if (node.is_array()) {
      for (auto item = node.rbegin(); item != node.rend(); ++item) open.push_back(&*item);
    } else if (member(node, "type") == "Polygon") {
      consider(member(node, "coordinates"));
    } else if (member(node, "type") == "MultiPolygon") {
      for (const Node& polygon : member(node, "coordinates")) consider(polygon);
    } else if (node.is_object()) {
      for (const char* key : {"features", "geometry", "geometries"})
        open.push_back(&member(node, key));
    }
  }
  if (largest.empty()) throw std::runtime_error("it has no GeoJSON Polygon");
  return largest;
}

}  // namespace

Ring read_start(const std::string& path) {
  const auto failure = [&](std::string_view why) {
    return std::runtime_error(fmt::format("--init {}: {}", path, why));
  };
  std::ifstream file(path, std::ios::binary);
  if (!file)
    throw failure("it is no list of numbers, and as a file: " +
                  std::generic_category().message(errno));
  try {
    return largest_outline(Node::parse(file, nullptr, true, true));
  } catch (const Node::exception& error) {
    const std::string_view what = error.what();  // It starts with the library's number for it.
    throw failure(fmt::format("it is not GeoJSON:{}", what.substr(what.find(']') + 1, 200)));
  } catch (const std::ios::failure& error) {
    throw failure(error.code().message());
  } catch (const std::runtime_error& error) {
    throw failure(error.what());
  }
}

}  // namespace plait::snake
