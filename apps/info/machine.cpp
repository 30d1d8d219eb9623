#include "machine.hpp"

#include <unistd.h>

#include <plait/cuda.hpp>
#include <plait/opencl.hpp>
#include <plait/plait.hpp>

namespace plait::info {

Machine survey() {
  return {.cpu_workers = Runtime().cpu_workers(),
          .host_memory = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)),
          .backends = {probe(cuda::backend()), probe(opencl::backend())}};
}

}  // namespace plait::info
