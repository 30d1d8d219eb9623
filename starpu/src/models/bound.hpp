#pragma once

#include <starpu.h>

#include <cstdint>

namespace plait::starpu {

/// Notes a submission if a bound is being recorded. Returns a number for `bound_ran`, or 0.
std::uint64_t bound_submitted(starpu_task& task);
void bound_ran(std::uint64_t number, starpu_worker_archtype type, double microseconds);

}  // namespace plait::starpu
