// The JSON that the command writes. Each document is one line.
#pragma once

#include <string>

#include "snake/command/report.hpp"

namespace plait::snake {

std::string as_json(const Report& report);
std::string error_as_json(const std::string& image, const std::string& message);

/// A FeatureCollection with one Polygon for each object, in pixel coordinates.
std::string as_geojson(const Result& result);

}  // namespace plait::snake
