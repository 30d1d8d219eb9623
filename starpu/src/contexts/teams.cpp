// Parallel workers: a context for all workers, and within it one without a policy for each team.
#include <starpu.h>

#ifdef STARPU_PARALLEL_WORKER

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <map>
#include <span>
#include <vector>

#include "base/state.hpp"
#include "contexts/context.hpp"
#include "contexts/policies.hpp"
#include "workers/gangs.hpp"

// These are the program's, if it has them.
extern "C" [[gnu::weak]] void omp_set_num_threads(int count);
extern "C" [[gnu::weak]] int MKL_Set_Num_Threads_Local(int count);

struct starpu_parallel_worker_config {
  unsigned all = 0;
  std::vector<unsigned> teams;
};

namespace plait::starpu {
namespace {

using Prologue = void (*)(void*);

/// For the machine, a partition or a team. Each starts with the wishes of the one above.
struct Wishes {
  int least = 1;
  int most = 0;
  int exactly = 0;
  bool prefers_few = true;
  bool prefers_even = true;
  bool is_awake = false;
  Prologue prologue = starpu_parallel_worker_openmp_prologue;
  void* argument = nullptr;
  std::size_t size = 0;
};

struct Partition {
  Wishes wishes;
  std::vector<Wishes> teams;
};

struct Request {
  starpu_sched_policy* policy = &policy_named("", nullptr);
  Wishes wishes;
  std::vector<Partition> partitions;
};

Request read_request(const char* call, va_list& list) {
  Request request;
  Wishes* current = &request.wishes;
  while (const int keyword = va_arg(list, int)) {
    if (keyword == STARPU_PARALLEL_WORKER_PARTITION_ONE ||
        (keyword == STARPU_PARALLEL_WORKER_NEW && request.partitions.empty()))
      current = &request.partitions.emplace_back(Partition{request.wishes, {}}).wishes;
    switch (keyword) {
      case STARPU_PARALLEL_WORKER_PARTITION_ONE:
        break;
      case STARPU_PARALLEL_WORKER_NEW:
        current = &request.partitions.back().teams.emplace_back(request.partitions.back().wishes);
        break;
      case STARPU_PARALLEL_WORKER_MIN_NB:
        current->least = va_arg(list, int);
        break;
      case STARPU_PARALLEL_WORKER_MAX_NB:
        current->most = va_arg(list, int);
        break;
      case STARPU_PARALLEL_WORKER_NB:
        current->exactly = va_arg(list, int);
        break;
      case STARPU_PARALLEL_WORKER_PREFERE_MIN:
        current->prefers_few = va_arg(list, int) != 0;
        break;
      case STARPU_PARALLEL_WORKER_KEEP_HOMOGENEOUS:
        current->prefers_even = va_arg(list, int) != 0;
        break;
      case STARPU_PARALLEL_WORKER_POLICY_NAME:
        request.policy = &policy_named(call, va_arg(list, const char*));
        break;
      case STARPU_PARALLEL_WORKER_POLICY_STRUCT:
        request.policy = va_arg(list, starpu_sched_policy*);
        break;
      case STARPU_PARALLEL_WORKER_CREATE_FUNC:
        current->prologue = va_arg(list, Prologue);
        break;
      case STARPU_PARALLEL_WORKER_CREATE_FUNC_ARG:
        current->argument = va_arg(list, void*);
        break;
      case STARPU_PARALLEL_WORKER_TYPE:
        if (va_arg(list, int) == STARPU_PARALLEL_WORKER_GNU_OPENMP_MKL &&
            current->prologue == starpu_parallel_worker_openmp_prologue)
          current->prologue = starpu_parallel_worker_gnu_openmp_mkl_prologue;
        break;
      case STARPU_PARALLEL_WORKER_AWAKE_WORKERS:
        current->is_awake = va_arg(list, unsigned) != 0;
        break;
      case STARPU_PARALLEL_WORKER_NCORES:
        current->size = va_arg(list, unsigned);
        break;
      default:
        refuse_keyword(call, keyword);
    }
  }
  return request;
}

/// The CPU workers, by the object of that level which has their CPU.
std::map<unsigned, std::vector<int>> workers_by(hwloc_obj_type_t level) {
  hwloc_topology* const topology = starpu_get_hwloc_topology();
  std::map<unsigned, std::vector<int>> groups;
  for (int id = started->first_cpu; id < static_cast<int>(started->workers.size()); ++id) {
    const auto cpu = static_cast<unsigned>(starpu_cpu_os_index(starpu_worker_get_bindid(id)));
    hwloc_obj* object = hwloc_get_next_obj_by_type(topology, level, nullptr);
    while (object != nullptr &&
           (object->cpuset == nullptr || hwloc_bitmap_isset(object->cpuset, cpu) == 0))
      object = object->next_cousin;
    groups[object != nullptr ? object->logical_index : 0].push_back(id);
  }
  return groups;
}

int team_count(const Wishes& wishes, int workers) {
  if (wishes.exactly > 0) return wishes.exactly;
  const int least = std::clamp(wishes.least, 1, workers);
  const int most = std::clamp(wishes.most, least, workers);
  for (int step = 0; wishes.prefers_even && step <= most - least; ++step)
    if (const int count = wishes.prefers_few ? least + step : most - step; workers % count == 0)
      return count;
  return wishes.prefers_few ? least : most;
}

struct Team {
  Wishes wishes;
  std::vector<int> workers;
};

/// Teams with a size get that first, and the others share the rest.
void form_teams(Partition partition, std::span<const int> workers, std::vector<Team>& teams) {
  auto count =
      static_cast<std::size_t>(team_count(partition.wishes, static_cast<int>(workers.size())));
  for (const Wishes& team : partition.teams)
    count = std::max(count, static_cast<std::size_t>(std::max(team.exactly, 0)));
  while (partition.teams.size() < count) partition.teams.push_back(partition.wishes);
  std::stable_partition(partition.teams.begin(), partition.teams.end(),
                        [](const Wishes& team) { return team.size != 0; });
  std::size_t left = partition.teams.size();
  for (const Wishes& team : partition.teams) {
    const std::size_t share = (workers.size() + left - 1) / left;
    const auto members =
        workers.first(std::min(team.size != 0 ? team.size : share, workers.size()));
    if (!members.empty()) teams.push_back({team, {members.begin(), members.end()}});
    workers = workers.subspan(members.size());
    --left;
  }
}

int threads_of_current_task() {
  const starpu_task* const task = starpu_task_get_current();
  if (task == nullptr) misuse("a parallel worker's prologue", "it is for tasks only");
  const Context& own = context("a parallel worker's prologue", task->sched_ctx);
  return own.policy != nullptr || task->possibly_parallel == 0
             ? 1
             : std::max(1, static_cast<int>(gang_of(workers_of(own)).cpus.size()));
}

}  // namespace
}  // namespace plait::starpu

using namespace plait::starpu;

starpu_parallel_worker_config* starpu_parallel_worker_init(int level, ...) {
  state(__func__);
  va_list list;
  va_start(list, level);
  Request request = read_request(__func__, list);
  va_end(list);

  std::vector<Team> teams;
  std::size_t index = 0;
  for (const auto& [object, workers] : workers_by(static_cast<hwloc_obj_type_t>(level))) {
    if (index == request.partitions.size()) request.partitions.push_back({request.wishes, {}});
    form_teams(request.partitions[index++], workers, teams);
  }
  const auto unused = std::count_if(contexts, contexts + no_context,
                                    [](const Context& one) { return !one.exists; });
  if (teams.empty() || teams.size() >= static_cast<std::size_t>(unused)) {
    warn(__func__, "it needs a CPU worker, a context for each team and one more");
    return nullptr;
  }

  auto* const config = new starpu_parallel_worker_config;
  config->all = starpu_sched_ctx_create(nullptr, -1, "parallel workers",
                                        STARPU_SCHED_CTX_POLICY_STRUCT, request.policy, 0);
  for (auto& [wishes, workers] : teams) {
    const unsigned id = config->teams.emplace_back(starpu_sched_ctx_create(
        workers.data(), static_cast<int>(workers.size()), "team", STARPU_SCHED_CTX_NESTED,
        config->all, wishes.is_awake ? STARPU_SCHED_CTX_AWAKE_WORKERS : 0, 0));
    if (!wishes.is_awake)
      starpu_task_insert(&starpu_codelet_nop, STARPU_SCHED_CTX, id, STARPU_POSSIBLY_PARALLEL, 1U,
                         STARPU_PROLOGUE_CALLBACK_POP, wishes.prologue,
                         STARPU_PROLOGUE_CALLBACK_POP_ARG_NFREE, wishes.argument, 0);
  }
  starpu_sched_ctx_set_context(&config->all);
  return config;
}

int starpu_parallel_worker_shutdown(starpu_parallel_worker_config* config) {
  if (config == nullptr) return -1;
  starpu_task_wait_for_all_in_ctx(config->all);
  for (const unsigned team : config->teams) starpu_sched_ctx_delete(team);
  starpu_sched_ctx_delete(config->all);
  delete config;
  return 0;
}

int starpu_parallel_worker_print(starpu_parallel_worker_config* config) {
  if (config == nullptr) return -1;
  for (const unsigned team : config->teams) starpu_sched_ctx_display_workers(team, stdout);
  return 0;
}

void starpu_parallel_worker_openmp_prologue(void* /*unused*/) {
  if (omp_set_num_threads != nullptr) omp_set_num_threads(threads_of_current_task());
}

void starpu_parallel_worker_gnu_openmp_mkl_prologue(void* /*unused*/) {
  starpu_parallel_worker_openmp_prologue(nullptr);
  if (MKL_Set_Num_Threads_Local != nullptr) MKL_Set_Num_Threads_Local(threads_of_current_task());
}

#endif
