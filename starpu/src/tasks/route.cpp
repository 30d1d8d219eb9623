#include "tasks/route.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "base/lifecycle.hpp"
#include "contexts/context.hpp"
#include "runtime/core.hpp"
#include "sched/driver.hpp"
#include "tasks/codelet.hpp"
#include "workers/gangs.hpp"

namespace plait::starpu {
namespace {

std::vector<Place>& cpu_places() {
  static auto& places = *new std::vector<Place>;
  return places;
}

void survey(State& state) {
  existing_kinds = 0;
  cpu_places().clear();
  for (const WorkerInfo& info : state.workers) {
    existing_kinds |= bit_of(info.type);
    if (info.type == STARPU_CPU_WORKER)
      cpu_places().push_back(state.runtime.workers({static_cast<unsigned>(info.devid)}));
  }
}

const Enlisted route_family{{.stage = Lifecycle::Stage::tasks, .start = survey}};

unsigned where_of(const starpu_task& task) {
  return task.where == -1 ? task.cl->where : static_cast<unsigned>(task.where);
}

bool is_listed(const starpu_task& task, unsigned worker) {
  return task.workerids == nullptr || (worker / 32 < task.workerids_len &&
                                       (task.workerids[worker / 32] >> worker % 32 & 1) != 0);
}

/// Whether the task wants data in the memory of a device, other than the given node.
bool wants_other_node(const starpu_task& task, unsigned node) {
  for (unsigned i = 0; task.cl->specific_nodes != 0 && i < STARPU_TASK_GET_NBUFFERS(&task); ++i)
    if (const int wanted = node_wanted(*task.cl, i); wanted > 0 && wanted != static_cast<int>(node))
      return true;
  return false;
}

/// A bit for each of the task's functions that a worker of this type may call, up to `enough` bits.
unsigned implementations(starpu_task& task, starpu_worker_archtype type, int worker, int enough) {
  unsigned mask = 0;
  const Functions functions = functions_of(*task.cl, type);
  for (unsigned i = 0; i < functions.size() && std::popcount(mask) < enough; ++i)
    if (functions[i] != nullptr &&
        (task.cl->can_execute == nullptr ||
         task.cl->can_execute(static_cast<unsigned>(worker), &task, i) != 0))
      mask |= 1U << i;
  return mask;
}

unsigned allowed_on(const char* call, starpu_task& task, int id,
                    int enough = STARPU_MAXIMPLEMENTATIONS) {
  complete(*task.cl);
  const Gang* const gang = combined_worker(id);
  const starpu_worker_archtype type = gang != nullptr ? STARPU_CPU_WORKER : worker(call, id).type;
  if ((where_of(task) & bit_of(type)) == 0 || !is_listed(task, static_cast<unsigned>(id)) ||
      wants_other_node(task, starpu_worker_get_memory_node(static_cast<unsigned>(id))) ||
      (gang != nullptr && !gang->suits(*task.cl)))
    return 0;
  return implementations(task, type, id, enough);
}

Route to_gang(const Gang& gang) { return {STARPU_CPU, place_of_cpu(gang.cpus.front()), &gang}; }

std::optional<Route> to_worker(const char* call, starpu_task& task, int id) {
  if (allowed_on(call, task, id, 1) == 0) return std::nullopt;
  if (const Gang* gang = combined_worker(id)) return to_gang(*gang);
  const WorkerInfo& info = worker(call, id);
  return Route{bit_of(info.type), info.type == STARPU_CPU_WORKER
                                      ? place_of_cpu(static_cast<unsigned>(info.devid))
                                      : info.place};
}

std::optional<Route> to_any_of(const char* call, starpu_task& task, std::vector<int> ids) {
  std::erase_if(ids, [&](int id) { return allowed_on(call, task, id, 1) == 0; });
  if (ids.size() == 1) return to_worker(call, task, ids.front());
  if (ids.empty()) {
    const auto first = static_cast<int>(starpu_worker_get_count());
    for (int id = first; task.workerids != nullptr && combined_worker(id) != nullptr; ++id)
      if (auto route = to_worker(call, task, id)) return route;
    return std::nullopt;
  }
  Route route;
  std::vector<unsigned> cpus;
  for (const int id : ids) {
    const WorkerInfo& info = started->workers[id];
    route.where |= bit_of(info.type);
    if (info.type == STARPU_CPU_WORKER) cpus.push_back(static_cast<unsigned>(info.devid));
  }
  std::ranges::sort(cpus);
  const std::uint32_t barred = route.where == STARPU_CPU ? 0 : devices_other_than(ids);
  if (barred != 0 || (!cpus.empty() && cpus.size() < cpu_places().size()))
    route.place.crew = &started->core.executor.cpu.crews.with(cpus, barred);
  return route;
}

}  // namespace

unsigned existing_kinds = 0;

std::optional<Route> route_of(const char* call, starpu_task& task, Context& context) {
  if (task.execute_on_a_specific_worker != 0)
    return to_worker(call, task, static_cast<int>(task.workerid));
  if (task.cl->can_execute != nullptr || task.workerids != nullptr ||
      wants_other_node(task, STARPU_MAIN_RAM))
    return to_any_of(call, task, workers_of(context));

  // A context's own crew follows its workers as they come and go. With none, its tasks wait.
  const unsigned possible = implemented_in(*task.cl, where_of(task)) & existing_kinds;
  const unsigned kinds = context.kinds;
  Route route{.where = possible & (kinds != 0 ? kinds : unsigned{STARPU_CPU})};
  if (route.where == 0) return std::nullopt;
  if (task.possibly_parallel != 0 && context.has_teams) {
    route.place.crew = context.leaders;
  } else if (!context.is_whole) {
    route.place.crew = context.crew;
  } else if ((route.where & STARPU_CPU) != 0 && context.runs_parallel_tasks) {
    route.gang = choose_gang(*task.cl);
    if (route.gang != nullptr) route.place.crew = to_gang(*route.gang).place.crew;
  }
  return route;
}

std::optional<unsigned> implementation_for(starpu_task& task, starpu_worker_archtype type,
                                           int worker) {
  const unsigned mask = implementations(task, type, worker, 1);
  return mask == 0 ? std::nullopt : std::optional<unsigned>(std::countr_zero(mask));
}

const Place& place_of_cpu(unsigned cpu) { return cpu_places()[cpu]; }

std::uint32_t devices_other_than(std::span<const int> workers) {
  std::uint32_t bits = 0;
  for (const auto& driver : started->core.executor.devices.drivers())
    if (std::ranges::none_of(
            workers, [&](int id) { return started->workers[id].is_on(driver->facts.place); }))
      bits |= 1U << driver->id();
  return bits;
}

}  // namespace plait::starpu

using namespace plait::starpu;

int starpu_worker_can_execute_task(unsigned workerid, starpu_task* task, unsigned nimpl) {
  return nimpl < STARPU_MAXIMPLEMENTATIONS
             ? static_cast<int>(allowed_on(__func__, *task, static_cast<int>(workerid)) >> nimpl &
                                1)
             : 0;
}

int starpu_combined_worker_can_execute_task(unsigned workerid, starpu_task* task, unsigned nimpl) {
  return starpu_worker_can_execute_task(workerid, task, nimpl);
}

int starpu_worker_can_execute_task_impl(unsigned workerid, starpu_task* task, unsigned* impl_mask) {
  const unsigned mask = allowed_on(__func__, *task, static_cast<int>(workerid));
  if (impl_mask != nullptr) *impl_mask = mask;
  return mask != 0 ? 1 : 0;
}

int starpu_worker_can_execute_task_first_impl(unsigned workerid, starpu_task* task,
                                              unsigned* nimpl) {
  const unsigned mask = allowed_on(__func__, *task, static_cast<int>(workerid), 1);
  if (mask != 0 && nimpl != nullptr) *nimpl = static_cast<unsigned>(std::countr_zero(mask));
  return mask != 0 ? 1 : 0;
}

unsigned starpu_worker_type_can_execute_task(starpu_worker_archtype worker_type,
                                             const starpu_task* task) {
  complete(*task->cl);
  return worker_type >= 0 && worker_type < STARPU_NARCH &&
                 implemented_in(*task->cl, where_of(*task) & bit_of(worker_type)) != 0
             ? 1
             : 0;
}
