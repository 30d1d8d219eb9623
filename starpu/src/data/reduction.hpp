#pragma once

#include <starpu.h>

#include <plait/detail/handle.hpp>

#include "tasks/codelet.hpp"

namespace plait::starpu {

/// Calls a codelet's CPU function on whichever thread this is.
void call_on_host(starpu_cpu_func_t function, void** buffers, void* argument);

/// The core starts and merges private copies in main memory, so this calls the CPU functions.
class CodeletReducer final : public detail::Reducer {
 public:
  CodeletReducer(starpu_codelet* redux_cl, void* redux_arg, starpu_codelet* init_cl, void* init_arg)
      : redux(redux_cl), init(init_cl), redux_argument(redux_arg), init_argument(init_arg) {}

  void start(const void* view) const override;
  void merge(const void* into, const void* from) const override;

  [[nodiscard]] bool starts_on_host() const {
    return first_function(init, STARPU_CPU_WORKER) != nullptr;
  }
  [[nodiscard]] bool works_on_host() const {
    return starts_on_host() && first_function(redux, STARPU_CPU_WORKER) != nullptr;
  }

  starpu_codelet* const redux;
  starpu_codelet* const init;
  void* const redux_argument;
  void* const init_argument;
};

}  // namespace plait::starpu
