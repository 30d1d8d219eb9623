#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <vector>

#include "base/cpu_count.hpp"
#include "base/environment.hpp"
#include "base/lifecycle.hpp"

namespace plait::starpu {
namespace {

constexpr int most_cpus = sizeof(detail::CpuMask) * CHAR_BIT;

struct Binding {
  detail::CpuMask at_start{};
  std::vector<int> cpus;  ///< The system's number for each id.
  std::vector<int> of_worker;
  bool is_chosen = false;
  bool is_forbidden = false;

  std::mutex mutex;
  std::vector<bool> active;  ///< By id: a thread computes there.
  int passive = -1;          ///< The CPU that other threads share.
};

Binding& binding() {
  static auto& all = *new Binding;
  return all;
}

void bind_to(const detail::CpuMask& mask) {
  if (!binding().is_forbidden && sched_setaffinity(0, sizeof mask, mask.data()) != 0)
    warn("binding a thread", "the system refuses");
}

void start(State& state) {
  Binding& own = binding();
  own.at_start = detail::allowed_cpus();
  const detail::CpuMask usable = detail::program_cpus();
  own.cpus.clear();
  for (int cpu = 0; cpu < most_cpus; ++cpu)
    if (CPU_ISSET_S(cpu, sizeof usable, usable.data())) own.cpus.push_back(cpu);

  std::vector<int> chosen = ids_from("STARPU_WORKERS_CPUID");
  if (chosen.empty()) chosen = ids_from("STARPU_WORKERS_COREID");
  if (chosen.empty() && state.conf.use_explicit_workers_bindid != 0)
    chosen.assign(state.conf.workers_bindid, state.conf.workers_bindid + state.workers.size());
  own.is_forbidden = is_switched_on("STARPU_WORKERS_NOBIND");
  own.is_chosen = !chosen.empty() && !own.is_forbidden;
  own.of_worker.clear();
  own.active.assign(own.cpus.size(), false);
  own.passive = -1;
  for (const WorkerInfo& info : state.workers) {
    const int id = !chosen.empty() ? chosen[own.of_worker.size() % chosen.size()]
                                   : info.devid % static_cast<int>(own.cpus.size());
    own.of_worker.push_back(id);
    if (info.type == STARPU_CPU_WORKER) own.active[id % own.cpus.size()] = true;
  }
  if (own.is_chosen)
    starpu_execute_on_each_worker(
        [](void*) { starpu_bind_thread_on_worker(starpu_worker_get_id_check()); }, nullptr,
        STARPU_CPU);
  if (is_switched_on("STARPU_DISPLAY_BINDINGS")) starpu_display_bindings();
}

const Enlisted binding_family{{.stage = Lifecycle::Stage::last, .start = start}};

}  // namespace
}  // namespace plait::starpu

using namespace plait::starpu;

int starpu_worker_get_bindid(int workerid) {
  worker(__func__, workerid);
  return binding().of_worker[workerid];
}

int starpu_cpu_os_index(int cpuid) {
  state(__func__);
  if (cpuid < 0) misuse(__func__, "no CPU has a negative id");
  return binding().cpus[cpuid % binding().cpus.size()];
}

int starpu_get_pu_os_index(unsigned logical_index) {
  return starpu_cpu_os_index(static_cast<int>(logical_index));
}

void starpu_display_bindings() {
  int id = 0;
  for (const WorkerInfo& info : state(__func__).workers) {
    const int cpu = starpu_cpu_os_index(starpu_worker_get_bindid(id++));
    if (binding().is_chosen && info.type == STARPU_CPU_WORKER)
      std::printf("%s: bound to the system's CPU %d\n", info.name.c_str(), cpu);
    else
      std::printf("%s: not bound\n", info.name.c_str());
  }
}

unsigned starpu_get_next_bindid(unsigned flags, unsigned* preferred, unsigned npreferred) {
  state(__func__);
  Binding& own = binding();
  const std::lock_guard lock(own.mutex);
  const bool is_active = (flags & STARPU_THREAD_ACTIVE) != 0;
  if (!is_active && own.passive >= 0) return static_cast<unsigned>(own.passive);
  const auto is_free = [&](unsigned cpu) {
    return cpu < own.active.size() && !own.active[cpu] && static_cast<int>(cpu) != own.passive;
  };
  int id = 0;
  const auto last = static_cast<int>(own.active.size()) - 1;
  while (id < last && !is_free(id)) ++id;
  if (const unsigned* wish = std::find_if(preferred, preferred + npreferred, is_free);
      wish != preferred + npreferred)
    id = static_cast<int>(*wish);
  if (is_active)
    own.active[id] = true;
  else
    own.passive = id;
  return static_cast<unsigned>(id);
}

void starpu_bind_thread_on_cpu(int cpuid) {
  plait::detail::CpuMask mask{};
  plait::detail::add_cpu(mask, starpu_cpu_os_index(cpuid));
  bind_to(mask);
}

int starpu_bind_thread_on(int cpuid, unsigned flags, const char* /*name*/) {
  starpu_bind_thread_on_cpu(cpuid);
  const std::vector<int>& taken = binding().of_worker;
  const bool is_shared = std::count(taken.begin() + started->first_cpu, taken.end(), cpuid) != 0;
  return (flags & STARPU_THREAD_ACTIVE) != 0 && is_shared ? -1 : 0;
}

void starpu_bind_thread_on_worker(unsigned workerid) {
  const auto id = static_cast<int>(workerid);
  starpu_bind_thread_on_cpu(starpu_worker_get_bindid(id));
}

void starpu_bind_thread_on_main() {
  state(__func__);
  bind_to(binding().at_start);
}

void starpu_sched_ctx_bind_current_thread_to_cpuid(unsigned cpuid) {
  starpu_bind_thread_on_cpu(static_cast<int>(cpuid));
}

#ifdef STARPU_HAVE_HWLOC
hwloc_cpuset_t starpu_worker_get_hwloc_cpuset(int workerid) {
  hwloc_cpuset_t set = hwloc_bitmap_alloc();
  hwloc_bitmap_only(set, starpu_cpu_os_index(starpu_worker_get_bindid(workerid)));
  return set;
}

hwloc_topology_t starpu_get_hwloc_topology() {
  static hwloc_topology* const topology = [] {
    hwloc_topology_t made = nullptr;
    if (hwloc_topology_init(&made) != 0 || hwloc_topology_load(made) != 0)
      misuse("starpu_get_hwloc_topology", "hwloc cannot read the machine");
    return made;
  }();
  return topology;
}
#endif
