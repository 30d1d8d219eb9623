// Timings as they are kept between runs. docs/placement.md describes the format.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>

namespace plait::detail {

struct ModelKey {
  std::string kernel;
  int size_class = 0;
  std::string device;

  bool operator<(const ModelKey& other) const {
    return std::tie(kernel, size_class, device) <
           std::tie(other.kernel, other.size_class, other.device);
  }
};

struct ModelRow {
  float per_unit = 0;  ///< Nanoseconds per unit of size.
  unsigned samples = 0;
  float advantage = 1;
  std::uint64_t tasks = 0;
};

using ModelRows = std::map<ModelKey, ModelRow>;

/// The whole rows of this program's file. The file is a cache, so no fault in it is an error.
ModelRows read_models(const std::string& directory);

/// Replaces this program's file by these rows and as many of its others as the limit allows.
void write_models(const std::string& directory, ModelRows rows);

}  // namespace plait::detail
