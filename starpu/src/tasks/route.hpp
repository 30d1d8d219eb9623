// Which workers may run a task, in the core's terms.
#pragma once

#include <starpu.h>

#include <cstdint>
#include <optional>
#include <span>

#include <plait/backend.hpp>

namespace plait::starpu {

struct Context;
struct Gang;

struct Route {
  unsigned where = 0;  ///< The kinds of workers that may run it. None for a task without a kernel.
  Place place = {};
  const Gang* gang = nullptr;
};

/// The bits of `where` for the kinds of workers that exist.
[[gnu::visibility("hidden")]] extern unsigned existing_kinds;

/// Returns nothing if no worker can run the task.
std::optional<Route> route_of(const char* call, starpu_task& task, Context& context);

/// The first of the task's functions that a worker may call.
std::optional<unsigned> implementation_for(starpu_task& task, starpu_worker_archtype type,
                                           int worker);

/// The place of one CPU worker, by the core's number.
const Place& place_of_cpu(unsigned cpu);

/// The core's bits for the devices that are not among these workers.
std::uint32_t devices_other_than(std::span<const int> workers);

}  // namespace plait::starpu
