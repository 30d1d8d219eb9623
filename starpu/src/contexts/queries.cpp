// What the program reads and sets in a context.
#include <algorithm>
#include <climits>
#include <cstdio>
#include <latch>
#include <memory>
#include <utility>

#include "base/memory.hpp"
#include "base/state.hpp"
#include "contexts/lock.hpp"
#include "runtime/core.hpp"
#include "workers/gangs.hpp"

namespace plait::starpu {
namespace {

template <class T>
T get(const char* call, unsigned id, T ContextSettings::*field) {
  return with_context(call, id, [&](const Context& own) { return own.*field; });
}

template <class T, class Value>
void set(const char* call, unsigned id, T ContextSettings::*field, Value value) {
  with_context(call, id, [&](Context& own) { own.*field = value; });
}

std::vector<int> workers_in(const char* call, unsigned id) { return workers_of(context(call, id)); }

}  // namespace
}  // namespace plait::starpu

using namespace plait::starpu;

void starpu_sched_ctx_set_context(unsigned* sched_ctx_id) {
  current_context = sched_ctx_id != nullptr ? *sched_ctx_id : no_context;
  if (current_context != no_context) context(__func__, current_context);
}

unsigned starpu_sched_ctx_get_context() { return current_context; }

unsigned starpu_sched_ctx_get_ctx_for_task(starpu_task* task) { return task->sched_ctx; }

void starpu_sched_ctx_set_inheritor(unsigned sched_ctx_id, unsigned inheritor) {
  context(__func__, inheritor);
  set(__func__, sched_ctx_id, &Context::inheritor, inheritor);
}
unsigned starpu_sched_ctx_get_inheritor(unsigned sched_ctx_id) {
  return get(__func__, sched_ctx_id, &Context::inheritor);
}

void starpu_sched_ctx_register_close_callback(unsigned sched_ctx_id,
                                              void (*close_callback)(unsigned, void*), void* args) {
  set(__func__, sched_ctx_id, &Context::on_close, close_callback);
  set(__func__, sched_ctx_id, &Context::close_argument, args);
}

unsigned starpu_sched_ctx_get_nworkers(unsigned sched_ctx_id) {
  return static_cast<unsigned>(workers_in(__func__, sched_ctx_id).size());
}

unsigned starpu_sched_ctx_get_workers_list(unsigned sched_ctx_id, int** workerids) {
  const std::vector<int> ids = workers_in(__func__, sched_ctx_id);
  *workerids = allocate_copy(ids.data(), ids.size());
  return static_cast<unsigned>(ids.size());
}

unsigned starpu_sched_ctx_get_nshared_workers(unsigned sched_ctx_id, unsigned sched_ctx_id2) {
  unsigned count = 0;
  for (const int id : workers_in(__func__, sched_ctx_id))
    count += starpu_sched_ctx_contains_worker(id, sched_ctx_id2);
  return count;
}

unsigned starpu_sched_ctx_contains_worker(int workerid, unsigned sched_ctx_id) {
  return static_cast<unsigned>(std::ranges::count(workers_in(__func__, sched_ctx_id), workerid));
}

unsigned starpu_sched_ctx_contains_type_of_worker(starpu_worker_archtype arch,
                                                  unsigned sched_ctx_id) {
  const auto is_such = [&](int id) { return started->workers[id].type == arch; };
  return std::ranges::any_of(workers_in(__func__, sched_ctx_id), is_such) ? 1 : 0;
}

int starpu_sched_ctx_get_worker_rank(unsigned sched_ctx_id) {
  const std::vector<int> ids = workers_in(__func__, sched_ctx_id);
  const auto found = std::ranges::find(ids, starpu_worker_get_id());
  return found == ids.end() ? -1 : static_cast<int>(found - ids.begin());
}

void starpu_sched_ctx_display_workers(unsigned sched_ctx_id, FILE* output) {
  const std::vector<int> ids = workers_in(__func__, sched_ctx_id);
  std::fprintf(output, "Workers of context %u, '%s':\n", sched_ctx_id,
               get(__func__, sched_ctx_id, &Context::name).c_str());
  for (const int id : ids) std::fprintf(output, "\t%s\n", started->workers[id].name.c_str());
}

unsigned starpu_sched_ctx_get_hierarchy_level(unsigned sched_ctx_id) {
  return context(__func__, sched_ctx_id).level;
}

unsigned starpu_sched_ctx_has_starpu_scheduler(unsigned sched_ctx_id, unsigned* awake_workers) {
  const Context& own = context(__func__, sched_ctx_id);
  *awake_workers = own.is_awake ? 1 : 0;
  return own.policy != nullptr ? 1 : 0;
}

starpu_sched_policy* starpu_sched_ctx_get_sched_policy(unsigned sched_ctx_id) {
  return context(__func__, sched_ctx_id).policy;
}
starpu_sched_policy* starpu_sched_get_sched_policy_in_ctx(unsigned sched_ctx_id) {
  return context(__func__, sched_ctx_id).policy;
}
starpu_sched_policy* starpu_sched_get_sched_policy() {
  return context(__func__, current_context_or_first()).policy;
}

void (*starpu_sched_ctx_get_sched_policy_callback(unsigned sched_ctx_id))(unsigned) {
  return context(__func__, sched_ctx_id).on_open;
}

void* starpu_sched_ctx_get_user_data(unsigned sched_ctx_id) {
  return get(__func__, sched_ctx_id, &Context::user_data);
}
void starpu_sched_ctx_set_user_data(unsigned sched_ctx_id, void* user_data) {
  set(__func__, sched_ctx_id, &Context::user_data, user_data);
}

// Programs pass what starpu_sched_ctx_get_context gives, which may be no context.
void* starpu_sched_ctx_get_policy_data(unsigned sched_ctx_id) {
  return get(__func__, sched_ctx_id == no_context ? 0 : sched_ctx_id, &Context::policy_data);
}
void starpu_sched_ctx_set_policy_data(unsigned sched_ctx_id, void* policy_data) {
  set(__func__, sched_ctx_id == no_context ? 0 : sched_ctx_id, &Context::policy_data, policy_data);
}

int starpu_sched_ctx_get_min_priority(unsigned sched_ctx_id) {
  return get(__func__, sched_ctx_id, &Context::min_priority).value_or(INT_MIN);
}
int starpu_sched_ctx_get_max_priority(unsigned sched_ctx_id) {
  return get(__func__, sched_ctx_id, &Context::max_priority).value_or(INT_MAX);
}
int starpu_sched_ctx_set_min_priority(unsigned sched_ctx_id, int min_prio) {
  set(__func__, sched_ctx_id, &Context::min_priority, min_prio);
  return 0;
}
int starpu_sched_ctx_set_max_priority(unsigned sched_ctx_id, int max_prio) {
  set(__func__, sched_ctx_id, &Context::max_priority, max_prio);
  return 0;
}
int starpu_sched_ctx_min_priority_is_set(unsigned sched_ctx_id) {
  return get(__func__, sched_ctx_id, &Context::min_priority) ? 1 : 0;
}
int starpu_sched_ctx_max_priority_is_set(unsigned sched_ctx_id) {
  return get(__func__, sched_ctx_id, &Context::max_priority) ? 1 : 0;
}

// Programs compute priorities before starpu_init too.
int starpu_sched_get_min_priority() {
  return started == nullptr ? INT_MIN
                            : starpu_sched_ctx_get_min_priority(current_context_or_first());
}
int starpu_sched_get_max_priority() {
  return started == nullptr ? INT_MAX
                            : starpu_sched_ctx_get_max_priority(current_context_or_first());
}
int starpu_sched_set_min_priority(int min_prio) {
  return starpu_sched_ctx_set_min_priority(current_context_or_first(), min_prio);
}
int starpu_sched_set_max_priority(int max_prio) {
  return starpu_sched_ctx_set_max_priority(current_context_or_first(), max_prio);
}

void starpu_sched_ctx_get_available_cpuids(unsigned sched_ctx_id, int** cpuids, int* ncpuids) {
  std::vector<int> ids = gang_of(workers_in(__func__, sched_ctx_id)).workers;
  std::ranges::transform(ids, ids.begin(), starpu_worker_get_bindid);
  *cpuids = allocate_copy(ids.data(), ids.size());
  *ncpuids = static_cast<int>(ids.size());
}

void* starpu_sched_ctx_exec_parallel_code(void* (*func)(void*), void* param,
                                          unsigned sched_ctx_id) {
  require_may_block(__func__);
  const Gang gang = gang_of(workers_in(__func__, sched_ctx_id));
  if (gang.cpus.empty()) return func(param);
  guarded(__func__, [call = __func__] { state(call).core.require_threads(call); });
  struct Handshake {
    std::latch stand_still{1};
    std::latch go_on{1};
  };
  const auto handshake = std::make_shared<Handshake>();
  gather(gang.cpus, [handshake](int rank) {
    if (rank != 0) return;
    handshake->stand_still.count_down();
    handshake->go_on.wait();
  });
  handshake->stand_still.wait();
  void* const result = func(param);
  handshake->go_on.count_down();
  return result;
}
