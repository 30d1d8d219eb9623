// A task among the ranks. Each rank works out by itself where it runs, and adds its own ends of the
// messages before and after it.
#include <algorithm>
#include <atomic>
#include <cerrno>
#include <span>

#include "cache.hpp"
#include "message.hpp"
#include "policies.hpp"
#include "reductions.hpp"
#include "session.hpp"
#include "tasks/draft.hpp"

namespace plait::starpu::mpi {
namespace {

std::atomic<void (*)(starpu_task*)> pre_submit_hook{nullptr};

bool reduces(int mode) { return (mode & (STARPU_REDUX | STARPU_MPI_REDUX)) != 0; }

struct Step {
  /// Returns false if this rank lacks the handles to tell, and so has no part in the task.
  bool place(int named, int policy);
  bool place(Draft& draft) {
    const bool is_by_data = draft.node == nobody && draft.node_of != nullptr;
    return place(is_by_data ? owner_of(call, group, draft.node_of) : draft.node, draft.node_policy);
  }

  [[nodiscard]] bool runs_here() const {
    return executor == group.rank || executor == STARPU_MPI_PER_NODE;
  }

  void bring_inputs() const;
  void return_outputs() const;
  void exchange(starpu_data_descr access, bool sends, int peer) const;

  const char* call;
  const Group& group;
  std::span<starpu_data_descr> accesses;
  int priority;
  int executor = nobody;
};

inline bool Step::place(int named, int policy) {
  executor = named;
  bool is_open = false;
  if (named == nobody) {
    for (const auto [handle, mode] : accesses) {
      if ((mode & (STARPU_W | STARPU_REDUX)) == 0) continue;
      if (handle == nullptr) return false;
      const int owner = owner_of(call, group, handle);
      if (executor == nobody) executor = owner;
      if (owner == executor) continue;
      if (std::min(owner, executor) == STARPU_MPI_PER_NODE)
        misuse(call, "the task writes both STARPU_MPI_PER_NODE data and data with an owner");
      is_open = true;
    }
    if (executor != nobody && !is_open) return true;
    if (std::ranges::count(accesses, nullptr, &starpu_data_descr::handle) != 0) return false;
    executor = choose_rank(call, group, accesses, policy);
  }
  if (executor != STARPU_MPI_PER_NODE) group.check(call, executor);
  return true;
}

void Step::exchange(starpu_data_descr access, bool sends, int peer) const {
  const Way way = !sends                              ? Way::receive
                  : (access.mode & STARPU_SSEND) != 0 ? Way::send_synchronously
                                                      : Way::send;
  post(call, group,
       {way, access.handle, peer, tag_of(call, access.handle), priority, Purpose::task});
}

inline void Step::bring_inputs() const {
  for (const starpu_data_descr access : accesses) {
    const auto [handle, mode] = access;
    if (handle == nullptr || (mode & STARPU_SCRATCH) != 0) continue;
    const int owner = owner_of(call, group, handle);
    if (owner == STARPU_MPI_PER_NODE) continue;
    if (executor == STARPU_MPI_PER_NODE) [[unlikely]]
      misuse(call, "a task that runs on every rank can use only STARPU_MPI_PER_NODE data");
    if (reduces(mode)) [[unlikely]] {
      note_contribution(call, group, handle, executor);
      continue;
    }
    Record& record = record_of(call, handle);
    if (record.reduced_in.load(std::memory_order_relaxed) != nullptr) [[unlikely]]
      merge_if_open(call, handle);
    if (owner == executor || (mode & STARPU_R) == 0) continue;
    if (group.rank == executor && needs_receive(handle, record)) exchange(access, false, owner);
    if (group.rank == owner && needs_send(handle, record, executor))
      exchange(access, true, executor);
  }
}

inline void Step::return_outputs() const {
  const bool drops_inputs = group.rank == executor && !is_caching.load(std::memory_order_relaxed);
  for (const starpu_data_descr access : accesses) {
    const auto [handle, mode] = access;
    if ((mode & STARPU_W) == 0 || handle == nullptr || reduces(mode)) continue;
    const int owner = owner_of(call, group, handle);
    if (owner != executor && owner != STARPU_MPI_PER_NODE) {
      if (group.rank == executor) exchange(access, true, owner);
      if (group.rank == owner) exchange(access, false, executor);
    }
  }
  // A handle may appear twice, so no copy goes before all have been sent.
  for (const auto [handle, mode] : accesses) {
    if (((mode & STARPU_W) == 0 && !drops_inputs) || (mode & STARPU_RW) == 0 || handle == nullptr ||
        reduces(mode))
      continue;
    Record& record = record_of(call, handle);
    if (record.owner == group.rank)
      forget_sends(record);
    else if (group.rank != executor)
      forget_receive(handle, record);
    else if (record.owner != STARPU_MPI_PER_NODE)
      drop_copy(handle, record);
  }
}

/// Leaves the list as it is, since the program may give it again.
template <class Act>
int if_placed(const char* call, MPI_Comm comm, starpu_codelet* cl, va_list list, Act act) {
  va_list copy;
  va_copy(copy, list);
  Draft draft(call, cl, copy);
  va_end(copy);
  Step step{call, group_of(call, comm), draft.accesses(), draft.priority};
  return step.place(draft) ? act(step, draft) : -EINVAL;
}

int submit_with_hook(Draft& draft, void (*hook)(starpu_task*)) {
  starpu_task* const task = draft.build();
  if (task == nullptr) return -EINVAL;
  hook(task);
  const int error =
      plait_starpu_submit_at(draft.origin.file, static_cast<int>(draft.origin.line), task);
  if (error != 0) {
    task->destroy = 0;
    starpu_task_destroy(task);
  }
  return error;
}

int insert(MPI_Comm comm, starpu_codelet* cl, va_list list, Origin origin) {
  return if_placed("starpu_mpi_task_insert", comm, cl, list, [&](const Step& step, Draft& draft) {
    step.bring_inputs();
    if (step.runs_here()) {
      draft.origin = origin;
      const auto hook = pre_submit_hook.load(std::memory_order_relaxed);
      if (const int error = hook == nullptr ? draft.submit() : submit_with_hook(draft, hook))
        return error;
    }
    step.return_outputs();
    return 0;
  });
}

}  // namespace
}  // namespace plait::starpu::mpi

using namespace plait::starpu;
using namespace plait::starpu::mpi;

int starpu_mpi_task_insert(MPI_Comm comm, starpu_codelet* cl, ...) {
  va_list list;
  va_start(list, cl);
  const int error = insert(comm, cl, list, {});
  va_end(list);
  return error;
}

int plait_starpu_mpi_insert_at(const char* file, int line, MPI_Comm comm, starpu_codelet* cl, ...) {
  va_list list;
  va_start(list, cl);
  const int error = insert(comm, cl, list, origin_at(file, line));
  va_end(list);
  return error;
}

[[gnu::alias("starpu_mpi_task_insert")]] int starpu_mpi_insert_task(MPI_Comm comm,
                                                                    starpu_codelet* cl, ...);

starpu_task* starpu_mpi_task_build_v(MPI_Comm comm, starpu_codelet* cl, va_list list) {
  starpu_task* task = nullptr;
  if_placed("starpu_mpi_task_build", comm, cl, list, [&](const Step& step, Draft& draft) {
    step.bring_inputs();
    if (step.runs_here()) task = draft.build();
    return 0;
  });
  return task;
}

int starpu_mpi_task_post_build_v(MPI_Comm comm, starpu_codelet* cl, va_list list) {
  return if_placed("starpu_mpi_task_post_build", comm, cl, list,
                   [](const Step& step, Draft& /*draft*/) {
                     step.return_outputs();
                     return 0;
                   });
}

starpu_task* starpu_mpi_task_build(MPI_Comm comm, starpu_codelet* cl, ...) {
  va_list list;
  va_start(list, cl);
  starpu_task* const task = starpu_mpi_task_build_v(comm, cl, list);
  va_end(list);
  return task;
}

int starpu_mpi_task_post_build(MPI_Comm comm, starpu_codelet* cl, ...) {
  va_list list;
  va_start(list, cl);
  const int error = starpu_mpi_task_post_build_v(comm, cl, list);
  va_end(list);
  return error;
}

int starpu_mpi_task_exchange_data_before_execution(MPI_Comm comm, starpu_task* task,
                                                   starpu_data_descr* descrs,
                                                   starpu_mpi_task_exchange_params* params) {
  const unsigned count = task->cl != nullptr ? STARPU_TASK_GET_NBUFFERS(task) : 0;
  for (unsigned i = 0; i < count; ++i)
    descrs[i] = {STARPU_TASK_GET_HANDLE(task, i), STARPU_TASK_GET_MODE(task, i)};
  Step step{__func__, group_of(__func__, comm), {descrs, count}, task->priority};
  *params = {0, nobody, task->priority};
  if (!step.place(nobody, STARPU_MPI_NODE_SELECTION_CURRENT_POLICY)) return -EINVAL;
  step.bring_inputs();
  *params = {step.runs_here() ? 1 : 0, step.executor, task->priority};
  return 0;
}

int starpu_mpi_task_exchange_data_after_execution(MPI_Comm comm, starpu_data_descr* descrs,
                                                  unsigned nb_data,
                                                  starpu_mpi_task_exchange_params params) {
  if (params.xrank == nobody) return -EINVAL;
  const Group& group = group_of(__func__, comm);
  Step{__func__, group, {descrs, nb_data}, params.priority, params.xrank}.return_outputs();
  return 0;
}

int starpu_mpi_pre_submit_hook_register(void (*hook)(starpu_task*)) {
  if (pre_submit_hook.exchange(hook) != nullptr) warn(__func__, "this replaces an earlier hook");
  return 0;
}

int starpu_mpi_pre_submit_hook_unregister() {
  pre_submit_hook = nullptr;
  return 0;
}
