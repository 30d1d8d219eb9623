#include "data/reduction.hpp"

#include <array>

#include "base/state.hpp"
#include "data/layout.hpp"
#include "runtime/submit.hpp"
#include "workers/identity.hpp"

namespace plait::starpu {
namespace {

void* buffer_of(const void* view) {
  layout.provide(view);
  return host_interface_of(view);
}

/// A mode that is still zero gets the one that it must have.
void require_modes(const char* call, const char* which, starpu_codelet* codelet,
                   std::initializer_list<starpu_data_access_mode> modes) {
  if (codelet == nullptr) return;
  int i = 0;
  for (const starpu_data_access_mode needed : modes) {
    auto& mode = STARPU_CODELET_GET_MODE(codelet, i++);
    if (mode == 0) mode = needed;
    if ((mode & STARPU_RW) != needed) misuse(call, which);
  }
}

}  // namespace

void call_on_host(starpu_cpu_func_t function, void** buffers, void* argument) {
  // The function may ask for its worker, and expects one of the CPU.
  const State& now = state("a reduction");
  const int own = starpu_worker_get_id();
  const bool has_cpu = static_cast<std::size_t>(now.first_cpu) < now.workers.size();
  const ActingAs worker(own >= now.first_cpu ? own : has_cpu ? now.first_cpu : 0);
  const MustNotBlock in_kernel;
  function(buffers, argument);
}

void CodeletReducer::start(const void* view) const {
  void* buffer = buffer_of(view);
  call_on_host(first_function(init, STARPU_CPU_WORKER), &buffer, init_argument);
}

void CodeletReducer::merge(const void* into, const void* from) const {
  std::array<void*, 2> buffers{buffer_of(into), buffer_of(from)};
  call_on_host(first_function(redux, STARPU_CPU_WORKER), buffers.data(), redux_argument);
}

}  // namespace plait::starpu

using namespace plait::starpu;

void starpu_data_set_reduction_methods_with_args(starpu_data_handle_t handle,
                                                 starpu_codelet* redux_cl, void* redux_cl_arg,
                                                 starpu_codelet* init_cl, void* init_cl_arg) {
  const char* const call = "starpu_data_set_reduction_methods";
  Datum& data = datum(call, handle);
  require_modes(call, "the init codelet must have the mode STARPU_W", init_cl, {STARPU_W});
  require_modes(call, "the reduction codelet must have the modes STARPU_RW and STARPU_R", redux_cl,
                {STARPU_RW, STARPU_R});
  auto reducer =
      std::make_shared<const CodeletReducer>(redux_cl, redux_cl_arg, init_cl, init_cl_arg);
  {
    const std::lock_guard lock(data.node->core->submit_lock);
    data.node->reducer = data.reducer = std::move(reducer);
  }
  for (starpu_data_handle_t child : data.children)
    starpu_data_set_reduction_methods_with_args(child, redux_cl, redux_cl_arg, init_cl,
                                                init_cl_arg);
}

void starpu_data_set_reduction_methods(starpu_data_handle_t handle, starpu_codelet* redux_cl,
                                       starpu_codelet* init_cl) {
  starpu_data_set_reduction_methods_with_args(handle, redux_cl, nullptr, init_cl, nullptr);
}

// The core's exclusion takes all of a task's data or none, which is what an arbiter is for.
struct starpu_arbiter {};

starpu_arbiter_t starpu_arbiter_create() { return new starpu_arbiter; }
void starpu_arbiter_destroy(starpu_arbiter_t arbiter) { delete arbiter; }
void starpu_data_assign_arbiter(starpu_data_handle_t handle, starpu_arbiter_t /*arbiter*/) {
  datum(__func__, handle);
}
