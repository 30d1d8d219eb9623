// What each runtime under test implements.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "graph.hpp"
#include "work.hpp"

namespace bench {

struct Setup {
  std::span<Cell> cells;
  std::uint32_t rounds;
  unsigned workers;
};

/// A started runtime with the cells registered. The cells are current once it is destroyed.
class Runner {
 public:
  Runner() = default;
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  virtual ~Runner() = default;

  /// Submits the steps in order and waits for them. Only this is timed.
  virtual void run(std::span<const Step> steps) = 0;
};

using Start = std::unique_ptr<Runner>(const Setup&);

Start start_plait;
Start start_openmp;
Start start_taskflow;
Start start_starpu;

}  // namespace bench
