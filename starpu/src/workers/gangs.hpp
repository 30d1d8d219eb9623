// Parallel tasks: one kernel that has several CPU workers to itself.
#pragma once

#include <starpu.h>

#include <functional>
#include <span>
#include <vector>

#include "tasks/closure.hpp"

namespace plait::starpu {

struct Gang {
  [[nodiscard]] bool suits(const starpu_codelet& cl) const {
    return cl.type != STARPU_SEQ && static_cast<int>(cpus.size()) <= cl.max_parallelism;
  }

  int id = -1;                 ///< Of a combined worker.
  std::vector<int> workers;    ///< The first one leads.
  std::vector<unsigned> cpus;  ///< The core's numbers for the same.
};

Gang gang_of(std::span<const int> workers);

/// Null unless this is the id of a combined worker.
const Gang* combined_worker(int id);

/// One of the largest combined workers that the codelet can use, each in turn. Null if none.
const Gang* choose_gang(const starpu_codelet& cl);

/// Calls `body(rank)` on each of the workers once all of them are there, and returns at once. They
/// stay until all have returned, and then the first calls `after`.
void gather(std::span<const unsigned> cpus, std::function<void(int)> body,
            std::function<void()> after = {});

/// For a job's kernel on a CPU worker. Returns false if the task is for that worker alone.
bool run_as_gang(Closure& closure, void* const* views);

}  // namespace plait::starpu
