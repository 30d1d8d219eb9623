#pragma once

#include <starpu.h>

namespace plait::starpu {

timespec timespec_of(double microseconds);

/// These add to a worker's counts.
void count_kernel(int worker, double microseconds, const starpu_task& task);
void count_callback(int worker, double microseconds);

void reset_buses();

}  // namespace plait::starpu
