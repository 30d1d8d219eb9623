// Making contexts, and their workers.
#include "contexts/context.hpp"

#include <algorithm>
#include <cstdarg>
#include <numeric>
#include <span>

#include "base/lifecycle.hpp"
#include "contexts/lock.hpp"
#include "contexts/policies.hpp"
#include "runtime/core.hpp"
#include "tasks/route.hpp"
#include "workers/gangs.hpp"

namespace plait::starpu {
namespace {

std::span<Context> all_contexts() { return {contexts, no_context}; }

std::vector<int> all_workers() {
  std::vector<int> ids(started->workers.size());
  std::iota(ids.begin(), ids.end(), 0);
  return ids;
}

// The functions from here to `open` need the lock.

/// Returns -1 unless `team` is a team of `parent`, with a CPU worker.
int leader_of(const Context& team, const Context& parent) {
  if (team.policy != nullptr || team.parent != static_cast<unsigned>(&parent - contexts)) return -1;
  const Gang gang = gang_of(team.workers);
  return gang.workers.empty() ? -1 : gang.workers.front();
}

void publish_teams(Context& own) {
  std::vector<int> leaders;
  for (const Context& other : all_contexts())
    if (const int id = leader_of(other, own); id >= 0 && std::ranges::count(leaders, id) == 0)
      leaders.push_back(id);
  own.has_teams = !leaders.empty();
  own.leaders->barred_devices = own.crew->barred_devices.load();
  // Tasks may be waiting for a leader when the last team goes.
  started->core.executor.cpu.crews.assign(*own.leaders,
                                          gang_of(own.has_teams ? leaders : own.workers).cpus);
}

/// Tells the core of a change in the workers.
void publish(Context& own) {
  std::vector<unsigned> cpus = gang_of(own.workers).cpus;
  if (own.policy == nullptr && !cpus.empty()) cpus.erase(cpus.begin() + 1, cpus.end());
  unsigned kinds = 0;
  for (const int id : own.workers) kinds |= STARPU_WORKER_TO_MASK(started->workers[id].type);
  own.crew->barred_devices = devices_other_than(own.workers);
  started->core.executor.cpu.crews.assign(*own.crew, cpus);
  publish_teams(own);
  if (own.parent < no_context && contexts[own.parent].exists) publish_teams(contexts[own.parent]);
  own.kinds = kinds;
  own.is_whole = &own == contexts && own.workers.size() == started->workers.size();
}

void add_workers(const char* call, Context& own, std::span<const int> ids) {
  for (const int id : ids) {
    worker(call, id);
    if (std::ranges::count(own.workers, id) == 0) own.workers.push_back(id);
  }
  publish(own);
}

void bequeath(const Context& own) {
  if (own.inheritor < no_context && contexts[own.inheritor].exists &&
      &contexts[own.inheritor] != &own)
    add_workers("", contexts[own.inheritor], own.workers);
}

unsigned open(const char* call, ContextSettings settings, std::span<const int> ids) {
  const auto unused =
      std::ranges::find_if(all_contexts(), [](const auto& one) { return !one.exists; });
  if (unused == all_contexts().end())
    misuse(call, "there can be only " + std::to_string(no_context) + " contexts");
  Context& own = *unused;
  settings.runs_parallel_tasks = settings.policy != nullptr && is_parallel(*settings.policy);
  static_cast<ContextSettings&>(own) = std::move(settings);
  for (detail::Crew** crew : {&own.crew, &own.leaders})
    if (*crew == nullptr) *crew = &started->core.executor.cpu.crews.add();
  own.gets_no_more = false;
  add_workers(call, own, ids);
  own.exists = true;
  return static_cast<unsigned>(&own - contexts);
}

void open_first(State& state) {
  contexts = new Context[no_context];
  ContextSettings settings;
  settings.name = "init";
  settings.policy = &policy_of(state.conf);
  if (const int least = state.conf.global_sched_ctx_min_priority; least != -1)
    settings.min_priority = least;
  if (const int most = state.conf.global_sched_ctx_max_priority; most != -1)
    settings.max_priority = most;
  settings.on_open = state.conf.sched_policy_callback;
  open("starpu_init", settings, all_workers());
  if (contexts->runs_parallel_tasks) starpu_sched_find_all_worker_combinations();
  if (settings.on_open != nullptr) settings.on_open(0);
}

void close_all(State& /*state*/) {
  delete[] contexts;
  contexts = nullptr;
  current_context = no_context;
}

const Enlisted context_family{
    {.stage = Lifecycle::Stage::tasks, .start = open_first, .stop = close_all}};

using PolicyCallback = void (*)(unsigned);

void read_settings(const char* call, va_list& list, ContextSettings& settings) {
  while (const int keyword = va_arg(list, int)) {
    if (keyword == STARPU_SCHED_CTX_POLICY_NAME)
      settings.policy = &policy_named(call, va_arg(list, const char*));
    else if (keyword == STARPU_SCHED_CTX_POLICY_STRUCT)
      settings.policy = va_arg(list, starpu_sched_policy*);
    else if (keyword == STARPU_SCHED_CTX_POLICY_MIN_PRIO)
      settings.min_priority = va_arg(list, int);
    else if (keyword == STARPU_SCHED_CTX_POLICY_MAX_PRIO)
      settings.max_priority = va_arg(list, int);
    else if (keyword == STARPU_SCHED_CTX_HIERARCHY_LEVEL)
      settings.level = va_arg(list, unsigned);
    else if (keyword == STARPU_SCHED_CTX_NESTED)
      settings.parent = va_arg(list, unsigned);
    else if (keyword == STARPU_SCHED_CTX_AWAKE_WORKERS)
      settings.is_awake = true;
    else if (keyword == STARPU_SCHED_CTX_POLICY_INIT)
      settings.on_open = va_arg(list, PolicyCallback);
    else if (keyword == STARPU_SCHED_CTX_USER_DATA)
      settings.user_data = va_arg(list, void*);
    else
      refuse_keyword(call, keyword);
  }
}

}  // namespace

constinit thread_local unsigned current_context = no_context;
Context* contexts = nullptr;
std::atomic<std::uint64_t> entered_elsewhere{0};
std::atomic<std::uint64_t> left_elsewhere{0};

Context& context(const char* call, unsigned id) {
  state(call);
  if (id >= no_context || !contexts[id].exists)
    misuse(call, "there is no context " + std::to_string(id));
  return contexts[id];
}

std::vector<int> workers_of(const Context& context) {
  const std::lock_guard lock(contexts_mutex);
  return context.workers;
}

unsigned team_led_by(int worker, unsigned id) {
  if (!contexts[id].has_teams || worker < 0) return id;
  const std::lock_guard lock(contexts_mutex);
  for (unsigned team = 1; team < no_context; ++team)
    if (leader_of(contexts[team], contexts[id]) == worker) return team;
  return id;
}

Context* join(Context& context) {
  if (&context == contexts) return nullptr;
  ++context.unfinished;
  return &context;
}

void note_entered(const Context* context) {
  if (context != nullptr) ++entered_elsewhere;
}

void leave(Context* context) {
  if (context == nullptr) return;
  ++left_elsewhere;
  if (--context->unfinished != 0 || !context->gets_no_more) return;
  const std::lock_guard lock(contexts_mutex);
  if (context->exists && context->gets_no_more) bequeath(*context);
}

std::vector<unsigned> with_nested(unsigned id) {
  const std::lock_guard lock(contexts_mutex);
  std::vector<unsigned> family_ids;
  if (contexts[id].exists) family_ids.push_back(id);
  for (std::size_t known = 0; known < family_ids.size(); ++known)
    for (unsigned other = 1; other < no_context; ++other)
      if (other != id && contexts[other].exists && contexts[other].parent == family_ids[known])
        family_ids.push_back(other);
  return family_ids;
}

void staff_empty_contexts() {
  const std::lock_guard lock(contexts_mutex);
  for (Context& one : all_contexts())
    if (one.exists && (one.kinds & STARPU_CPU) == 0) add_workers("", one, all_workers());
}

}  // namespace plait::starpu

using namespace plait::starpu;

unsigned starpu_sched_ctx_create(int* workerids, int nworkers, const char* name, ...) {
  state(__func__);
  ContextSettings settings;
  settings.name = name != nullptr ? name : "";
  va_list list;
  va_start(list, name);
  read_settings(__func__, list, settings);
  va_end(list);

  std::unique_lock lock(contexts_mutex);
  const unsigned id =
      open(__func__, settings,
           nworkers < 0 ? all_workers() : std::vector<int>(workerids, workerids + nworkers));
  lock.unlock();
  if (settings.on_open != nullptr) settings.on_open(id);
  return id;
}

void starpu_sched_ctx_delete(unsigned sched_ctx_id) {
  if (sched_ctx_id == 0) misuse(__func__, "context 0 lasts until starpu_shutdown");
  with_context(__func__, sched_ctx_id, [](Context& own) {
    bequeath(own);
    if ((own.kinds & STARPU_CPU) == 0) add_workers("", own, all_workers());
  });
  starpu_task_wait_for_all_in_ctx(sched_ctx_id);
  const auto last =
      with_context(__func__, sched_ctx_id, [](Context& own) { return ContextSettings(own); });
  if (last.on_close != nullptr) last.on_close(sched_ctx_id, last.close_argument);
  with_context(__func__, sched_ctx_id, [](Context& own) {
    own.exists = false;
    own.workers.clear();
    publish(own);
  });
  if (current_context == sched_ctx_id) current_context = no_context;
}

void starpu_sched_ctx_finished_submit(unsigned sched_ctx_id) {
  with_context(__func__, sched_ctx_id, [](Context& own) {
    own.gets_no_more = true;
    if (own.unfinished == 0) bequeath(own);
  });
}

void starpu_sched_ctx_add_workers(int* workerids, unsigned nworkers, unsigned sched_ctx_id) {
  const char* const call = __func__;
  with_context(call, sched_ctx_id, [&](Context& own) {
    add_workers(call, own, {workerids, nworkers});
  });
}

void starpu_sched_ctx_remove_workers(int* workerids, unsigned nworkers, unsigned sched_ctx_id) {
  with_context(__func__, sched_ctx_id, [&](Context& own) {
    for (const int id : std::span(workerids, nworkers)) std::erase(own.workers, id);
    publish(own);
  });
}
