#include "tasks/codelet.hpp"

#include <cstdio>
#include <mutex>
#include <numeric>

#include "base/environment.hpp"
#include "base/lifecycle.hpp"

namespace plait::starpu {
namespace {

void adopt_single(starpu_cpu_func_t single, starpu_cpu_func_t& first) {
  if (first == nullptr && single != STARPU_MULTIPLE_CPU_IMPLEMENTATIONS) first = single;
}

void do_nothing(void** /*buffers*/, void* /*argument*/) {}

void read_whether_to_count(State& /*state*/) {
  counts_runs = is_switched_on("STARPU_CODELET_PROFILING");
}

const Enlisted codelet_family{{.stage = Lifecycle::Stage::tasks, .start = read_whether_to_count}};

}  // namespace

bool counts_runs = false;

void complete_once(starpu_codelet& cl) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (cl.checked != 0) return;
  adopt_single(cl.cpu_func, cl.cpu_funcs[0]);
  adopt_single(cl.cuda_func, cl.cuda_funcs[0]);
  adopt_single(cl.opencl_func, cl.opencl_funcs[0]);
  if (cl.where == 0) cl.where = implemented_in(cl, ~0U);
  std::atomic_ref(cl.checked).store(1, std::memory_order_release);
}

starpu_cpu_func_t first_function(starpu_codelet* cl, starpu_worker_archtype type) {
  if (cl == nullptr) return nullptr;
  complete(*cl);
  const unsigned index = first_implementation(*cl, type);
  return index < STARPU_MAXIMPLEMENTATIONS ? functions_of(*cl, type)[index] : nullptr;
}

void fix_mode(const char* call, starpu_codelet& cl, std::size_t index, int mode) {
  constexpr int hints = STARPU_SSEND | STARPU_NOFOOTPRINT | STARPU_LOCALITY;
  starpu_data_access_mode& own = STARPU_CODELET_GET_MODE(&cl, index);
  if (own == 0)
    own = static_cast<starpu_data_access_mode>(mode & ~STARPU_SSEND);
  else if ((own & ~hints) != (mode & ~hints))
    misuse(call, describe(&cl) + " has mode " + std::to_string(own) + " for buffer " +
                     std::to_string(index) + ", but the task gives mode " + std::to_string(mode));
}

std::string describe(const starpu_codelet* cl) {
  if (cl == nullptr) return "a task without a codelet";
  const char* const name = name_of(*cl);
  return name == nullptr ? "the codelet" : "codelet '" + std::string(name) + "'";
}

}  // namespace plait::starpu

using namespace plait::starpu;

constinit starpu_codelet starpu_codelet_nop = []() noexcept {
  starpu_codelet cl{};
  cl.cpu_funcs[0] = cl.cuda_funcs[0] = cl.opencl_funcs[0] = do_nothing;
  return cl;
}();

void starpu_codelet_init(starpu_codelet* cl) { *cl = {}; }

void starpu_codelet_display_stats(starpu_codelet* cl) {
  const auto& workers = state(__func__).workers;
  const auto counts = std::span(cl->per_worker_stats).first(workers.size());
  const unsigned long total = std::accumulate(counts.begin(), counts.end(), 0UL);
  std::fprintf(stderr, "Runs of %s:\n", describe(cl).c_str());
  for (std::size_t id = 0; id < counts.size(); ++id)
    std::fprintf(stderr, "\t%s: %lu of %lu\n", workers[id].name.c_str(), counts[id], total);
  if (!counts_runs) warn(__func__, "runs are counted only with STARPU_CODELET_PROFILING=1");
}

void _starpu_task_set_mode(starpu_task* task, starpu_data_access_mode mode, unsigned i) {
  if (task->dyn_modes != nullptr)
    task->dyn_modes[i] = mode;
  else if (!leaves_modes_open(*task->cl))
    agree_on_mode("STARPU_TASK_SET_MODE", *task->cl, i, mode);
  else if (i < STARPU_NMAXBUFS)
    task->modes[i] = mode;
  else
    misuse("STARPU_TASK_SET_MODE", "a buffer beyond STARPU_NMAXBUFS needs dyn_modes");
}
