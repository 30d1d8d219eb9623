#include "snake/command/json.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include <cmath>

#include "snake/command/start.hpp"

namespace plait::snake {
namespace {

using Json = nlohmann::json;

/// A name is bytes, and JSON is Unicode: what is not UTF-8 becomes U+FFFD.
std::string json_text(const std::string& text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string json_number(double value) {
  return std::isfinite(value) ? fmt::format("{}", value) : "null";
}

template <class Item, class Write>
std::string json_list(const std::vector<Item>& items, const Write& write) {
  std::string text;
  for (const Item& item : items) text.append(text.empty() ? "" : ",").append(write(item));
  return text;
}

std::string members_of(const Statistics& statistics) {
  return fmt::format(R"("pixels":{},"mean":{},"variance":{})", statistics.pixels,
                     json_number(statistics.mean), json_number(statistics.variance));
}

std::string json_of(const Object& object) {
  const auto [least, most] = bounds_of(object.outline);
  return fmt::format(R"({{"area":{},{},"box":[{},{},{},{}],"nodes":{},"holes":{}}})", object.area,
                     members_of(object.statistics), least.x, least.y, most.x, most.y,
                     object.outline.size(), object.holes.size());
}

std::string closed_ring(const Ring& ring) {
  const auto position = [](Vertex at) { return fmt::format("[{},{}]", at.x, at.y); };
  return fmt::format("[{},{}]", json_list(ring, position), position(ring.front()));
}

std::string feature_of(const Object& object) {
  return fmt::format(R"({{"type":"Feature","properties":{},)"
                     R"("geometry":{{"type":"Polygon","coordinates":[{}{}{}]}}}})",
                     json_of(object), closed_ring(object.outline), object.holes.empty() ? "" : ",",
                     json_list(object.holes, closed_ring));
}

}  // namespace

std::string as_json(const Report& report) {
  const Result& result = report.result;
  const Header& header = report.header;
  std::string model = fmt::format(R"("model":"{}")", name(result.model));
  if (result.model == Model::gamma) model += R"(,"looks":)" + json_number(result.looks);
  if (result.model == Model::poisson) model += R"(,"gain":)" + json_number(result.gain);
  return fmt::format(
      R"({{"image":{},"format":"{}","width":{},"height":{},"page":{},"pages":{},"orientation":{},)"
      R"("ignored":{},{},"nats_saved":{},"area":{},"objects":[{}],"background":{{{}}},)"
      R"("device":"{}","seconds":{{"read":{:.6f},"cumulate":{:.6f},"fit":{:.6f},"write":{:.6f},)"
      R"("total":{:.6f}}}}})"
      "\n",
      json_text(report.image), header.format, result.width, result.height, report.page + 1,
      header.pages, header.orientation, report.ignored(), model, json_number(result.nats_saved),
      report.area(), json_list(result.objects, json_of), members_of(result.background),
      result.device == Device::cuda ? "cuda" : "cpu", report.reading, result.times.cumulate,
      result.times.fit, report.writing, report.seconds());
}

std::string error_as_json(const std::string& image, const std::string& message) {
  return fmt::format("{{\"image\":{},\"error\":{}}}\n", json_text(image), json_text(message));
}

std::string as_geojson(const Result& result) {
  return fmt::format("{{\"type\":\"FeatureCollection\",\"features\":[{}]}}\n",
                     json_list(result.objects, feature_of));
}

}  // namespace plait::snake
