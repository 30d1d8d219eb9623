#pragma once

#include <starpu.h>

#include <cstdlib>
#include <stdexcept>

namespace bench {

/// Starts StarPU, or Plait's adapter, quietly and on CPU workers only.
inline void start_starpu_on_cpus(unsigned workers) {
  setenv("STARPU_SILENT", "1", 0);
  setenv("STARPU_WORKERS_GETBIND", "1", 0);
  starpu_conf conf{};
  starpu_conf_init(&conf);
  conf.ncpus = static_cast<int>(workers);
  conf.ncuda = 0;
  conf.nopencl = 0;
  if (starpu_init(&conf) != 0) throw std::runtime_error("StarPU did not start");
}

}  // namespace bench
