// The ways to get text from an input to a kernel.
#pragma once

#include <memory>

#include <plait/backend.hpp>

#include "wc/input.hpp"
#include "wc/text.hpp"

namespace plait::wc {

/// Both members count the lines and words that end in their share of the text.
class Engine {
 public:
  virtual ~Engine() = default;

  /// Counts the input's extent, its blocks in parallel.
  virtual Counts count_extent(Input& input) = 0;

  /// Counts from the input's position to its end, and slides `window` over that text.
  virtual Counts count_rest(Input& input, Window& window) = 0;
};

/// Each task reads its block and counts it while it is in the core's cache.
std::unique_ptr<Engine> cpu_engine(Rules rules);

/// Some tasks read blocks into page-locked memory while others count them at `place`.
/// Throws if there is no such device.
std::unique_ptr<Engine> staged_engine(Rules rules, Place place);

}  // namespace plait::wc
