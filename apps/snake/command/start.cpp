#include "snake/command/start.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>
#include <string>
#include <vector>

namespace plait::snake {
namespace {

constexpr std::string_view separators = ",; \t\r\n()[]";

std::optional<std::vector<double>> numbers_in(std::string_view text) {
  std::vector<double> numbers;
  for (std::size_t at = 0; (at = text.find_first_not_of(separators, at)) != text.npos;) {
    const std::string word(text.substr(at, text.find_first_of(separators, at) - at));
    const char* const end = word.data() + word.size();
    double& number = numbers.emplace_back();
    const auto [stop, error] = std::from_chars(word.data(), end, number);
    if (stop != end || error != std::errc() || !std::isfinite(number)) return {};
    at += word.size();
  }
  return numbers;
}

}  // namespace

std::optional<Ring> parse_start(std::string_view text) {
  const auto numbers = numbers_in(text);
  if (!numbers) return {};
  if (numbers->size() < 4 || numbers->size() % 2 != 0)
    throw std::runtime_error(
        fmt::format("--init takes LEFT,TOP,RIGHT,BOTTOM for a box, or three or more pairs X,Y, but "
                    "got {} numbers",
                    numbers->size()));
  Ring ring;
  for (std::size_t i = 0; i < numbers->size(); i += 2)
    ring.push_back({(*numbers)[i], (*numbers)[i + 1]});
  if (ring.size() > 2) return without_repeats(ring);
  const Vertex a = ring[0];
  const Vertex b = ring[1];
  if (a.x >= b.x || a.y >= b.y)
    throw std::runtime_error(
        "the box of --init is LEFT,TOP,RIGHT,BOTTOM, not a corner and a size, and cannot be empty");
  return Ring{a, {b.x, a.y}, b, {a.x, b.y}};
}

Ring without_repeats(Ring ring) {
  ring.erase(std::unique(ring.begin(), ring.end()), ring.end());
  if (ring.size() > 1 && ring.front() == ring.back()) ring.pop_back();
  if (ring.size() < 3) throw std::runtime_error("a start needs three different vertices");
  return ring;
}

Bounds bounds_of(const Ring& ring) {
  Bounds bounds{ring.front(), ring.front()};
  for (const auto [x, y] : ring) {
    bounds.least = {std::min(bounds.least.x, x), std::min(bounds.least.y, y)};
    bounds.most = {std::max(bounds.most.x, x), std::max(bounds.most.y, y)};
  }
  return bounds;
}

void check_start(const Ring& start, std::size_t width, std::size_t height) {
  const auto [least, most] = bounds_of(start);
  if (most.x <= 0 || most.y <= 0 || least.x >= static_cast<double>(width) ||
      least.y >= static_cast<double>(height))
    throw std::runtime_error(
        fmt::format("the start lies outside the image of {} x {} pixels", width, height));
}

}  // namespace plait::snake
