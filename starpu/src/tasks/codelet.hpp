#pragma once

#include <starpu.h>

#include <atomic>
#include <span>
#include <string>

namespace plait::starpu {

using Functions = std::span<const starpu_cpu_func_t, STARPU_MAXIMPLEMENTATIONS>;

/// For a CPU, CUDA or OpenCL worker.
inline Functions functions_of(const starpu_codelet& cl, starpu_worker_archtype type) {
  return type == STARPU_CPU_WORKER    ? cl.cpu_funcs
         : type == STARPU_CUDA_WORKER ? cl.cuda_funcs
                                      : cl.opencl_funcs;
}

/// Returns STARPU_MAXIMPLEMENTATIONS if there is none.
inline unsigned first_implementation(const starpu_codelet& cl, starpu_worker_archtype type) {
  const Functions functions = functions_of(cl, type);
  unsigned index = 0;
  while (index < functions.size() && functions[index] == nullptr) ++index;
  return index;
}

/// Its bit in a `where`.
inline unsigned bit_of(starpu_worker_archtype type) {
  return static_cast<unsigned>(STARPU_WORKER_TO_MASK(type));
}

/// The bits of `where` for which the codelet has a function.
inline unsigned implemented_in(const starpu_codelet& cl, unsigned where) {
  unsigned kinds = 0;
  for (const auto type : {STARPU_CPU_WORKER, STARPU_CUDA_WORKER, STARPU_OPENCL_WORKER})
    if ((where & bit_of(type)) != 0 && first_implementation(cl, type) < STARPU_MAXIMPLEMENTATIONS)
      kinds |= bit_of(type);
  return kinds;
}

void complete_once(starpu_codelet& cl);

/// Moves the single functions into the arrays, and derives a `where` of zero from those.
inline void complete(starpu_codelet& cl) {
  if (std::atomic_ref(cl.checked).load(std::memory_order_acquire) == 0) [[unlikely]]
    complete_once(cl);
}

/// Null if there is no codelet, or it has no function for such a worker.
starpu_cpu_func_t first_function(starpu_codelet* cl, starpu_worker_archtype type);

void fix_mode(const char* call, starpu_codelet& cl, std::size_t index, int mode);

/// Checks a mode against that of a codelet which fixes them, or fills that in.
inline void agree_on_mode(const char* call, starpu_codelet& cl, std::size_t index, int mode) {
  if (STARPU_CODELET_GET_MODE(&cl, index) != mode) [[unlikely]]
    fix_mode(call, cl, index, mode);
}

/// Whether its tasks have modes of their own.
inline bool leaves_modes_open(const starpu_codelet& cl) {
  return cl.nbuffers < 0 || (cl.nbuffers > STARPU_NMAXBUFS && cl.dyn_modes == nullptr);
}

/// The memory node that the codelet wants a buffer in, or STARPU_SPECIFIC_NODE_LOCAL.
inline int node_wanted(const starpu_codelet& cl, std::size_t index) {
  if (cl.specific_nodes == 0 || (cl.dyn_nodes == nullptr && index >= STARPU_NMAXBUFS))
    return STARPU_SPECIFIC_NODE_LOCAL;
  const int node = STARPU_CODELET_GET_NODE(&cl, index);
  if (node == STARPU_SPECIFIC_NODE_CPU || node == STARPU_SPECIFIC_NODE_SLOW ||
      node == STARPU_SPECIFIC_NODE_NONE)
    return STARPU_MAIN_RAM;
  return node >= 0 ? node : STARPU_SPECIFIC_NODE_LOCAL;
}

/// Its model's symbol, else its own name, else null.
inline const char* name_of(const starpu_codelet& cl) {
  return cl.model != nullptr && cl.model->symbol != nullptr ? cl.model->symbol : cl.name;
}

/// For messages: "codelet 'name'".
std::string describe(const starpu_codelet* cl);

/// Whether tasks count themselves in `per_worker_stats`, whose cache lines all workers share.
[[gnu::visibility("hidden")]] extern bool counts_runs;

}  // namespace plait::starpu
