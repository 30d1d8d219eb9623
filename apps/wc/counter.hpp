// The library behind plait-wc.
#pragma once

#include <memory>
#include <system_error>

#include "wc/engine.hpp"
#include "wc/text.hpp"

namespace plait::wc {

struct Result {
  Counts counts;  ///< After an error, those of the text that was read.
  std::error_code error;
};

/// Counts one input after another, each from its position to its end, where it leaves it.
class Counter {
 public:
  /// A smaller file is counted sooner than workers start.
  static constexpr std::uint64_t parallel_from = 4 << 20;

  /// Counts on the CPU, unless `place` names a back end. Throws if that has no device.
  explicit Counter(Rules rules, Place place = cpu);
  Counter(Rules rules, std::unique_ptr<Engine> engine);

  Result count(int descriptor);

  /// Gives only the bytes, which need not be read if a file's size can be trusted.
  Result measure(int descriptor);

 private:
  Rules rules_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace plait::wc
