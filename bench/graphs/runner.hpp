// What each runtime under test implements.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "graph.hpp"
#include "work.hpp"

namespace bench {

/// Runs one step on the program's own cells.
inline void execute(const Step& step, Cell* cells, std::uint32_t rounds) {
  step.with_inputs([&](auto... input) {
    Work{step.id, rounds}(cells[step.target], cells[input]...);
  });
}

struct Setup {
  std::span<Cell> cells;
  std::uint32_t rounds;
  unsigned workers;
};

/// A started runtime with the cells registered. Between calls, the cells are the program's.
class Runner {
 public:
  Runner() = default;
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  virtual ~Runner() = default;

  /// Gets ready to run these steps. It may leave anything in the cells.
  virtual void warm_up(std::span<const Step> steps) { run(steps.first(steps.size() / 2)); }

  /// Submits the steps in order and waits for them. Only this is timed.
  virtual void run(std::span<const Step> steps) = 0;
};

using Start = std::unique_ptr<Runner>(const Setup&);

Start start_plait;
Start start_replay;
Start start_traced;
Start start_openmp;
Start start_taskflow;
Start start_starpu;
Start start_starpu_insert;
Start start_adapter;
Start start_adapter_insert;

/// What a module exports that runs the graphs through StarPU's API.
extern "C" Runner* start_starpu_probe(const Setup& setup, bool inserts);

}  // namespace bench
