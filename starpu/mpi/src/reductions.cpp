#include "reductions.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "base/environment.hpp"
#include "cache.hpp"
#include "data/reduction.hpp"
#include "data/values.hpp"
#include "message.hpp"
#include "session.hpp"

namespace plait::starpu::mpi {
namespace {

constexpr int flat = 0;
int least_for_tree = 0;  ///< In bytes. If it is negative, all reductions are flat.

std::mutex reductions_mutex;  ///< Guards this and the records' contributors.
Handles open_reductions;

/// Ends the reduction in the record. Returns its ranks, the owner first, or none.
std::vector<int> take_members(Record& record) {
  const std::lock_guard lock(reductions_mutex);
  if (record.reduced_in.exchange(nullptr) == nullptr) return {};
  open_reductions.erase(record.number);
  std::vector<int> members{record.owner};
  for (int rank = 0; const char takes_part : std::exchange(record.contributors, {})) {
    if (takes_part != 0 && rank != record.owner) members.push_back(rank);
    ++rank;
  }
  return members;
}

void merge_from(const char* call, const Group& group, Order order) {
  Datum& data = datum(call, order.handle);
  if (!data.reducer || data.reducer->redux == nullptr)
    misuse(call, describe(data) + " needs starpu_data_set_reduction_methods first");
  starpu_data_register_same(&order.handle, &data);
  post(call, group, order);
  starpu_task* const task = starpu_task_create();
  task->cl = data.reducer->redux;
  task->cl_arg = data.reducer->redux_argument;
  task->handles[0] = &data;
  task->handles[1] = order.handle;
  task->priority = order.priority;
  if (starpu_task_submit(task) != 0)
    misuse(call, "no worker can run the reduction codelet of " + describe(data));
  starpu_data_unregister_submit(order.handle);
}

// At each level of the tree, the first of `arity` members that are left takes in the others.
void merge(const char* call, const Group& group, starpu_data_handle_t handle, int priority,
           int arity) {
  Record& record = record_of(call, handle);
  const std::vector<int> members = take_members(record);
  const std::size_t count = members.size();
  const auto own =
      static_cast<std::size_t>(std::ranges::find(members, group.rank) - members.begin());
  if (own == count) return;
  const std::size_t width = arity < 2 ? count : static_cast<std::size_t>(arity);
  const auto order = [&](Way way, std::size_t member) {
    return Order{way, handle, members[member], tag_of(call, handle), priority, Purpose::reduction};
  };
  for (std::size_t stride = 1; stride < count; stride *= width) {
    if (const std::size_t above_first = own % (stride * width); above_first != 0) {
      post(call, group, order(Way::send, own - above_first));
      return starpu_data_invalidate_submit(handle);
    }
    for (std::size_t other = own + stride; other < std::min(count, own + stride * width);
         other += stride)
      merge_from(call, group, order(Way::receive, other));
  }
}

int merge(const char* call, MPI_Comm comm, starpu_data_handle_t handle, int priority, int arity) {
  merge(call, group_of(call, comm), handle, priority, arity);
  return 0;
}

}  // namespace

void start_reductions() {
  least_for_tree = number_from("STARPU_MPI_REDUX_ARITY_THRESHOLD").value_or(1024);
}

void note_contribution(const char* call, const Group& group, starpu_data_handle_t handle,
                       int contributor) {
  const int owner = owner_of(call, group, handle);
  if (owner == STARPU_MPI_PER_NODE) return;
  Record& record = record_of(call, handle);
  forget_sends(record);
  forget_receive(handle, record);
  // The owner's value must not be counted twice.
  if (contributor == group.rank && record.is_stale.exchange(false) && owner != group.rank)
    starpu_data_invalidate_submit(handle);

  const std::lock_guard lock(reductions_mutex);
  const Group* const before = record.reduced_in.exchange(&group);
  if (before == nullptr) {
    open_reductions.emplace(record.number, handle);
    record.contributors.assign(group.on_wire.size(), 0);
  } else if (before->on_wire != group.on_wire) {
    misuse(call, "a reduction is open on the same handle in another communicator");
  }
  record.contributors[owner] = record.contributors[contributor] = 1;
}

void merge_if_open(const char* call, starpu_data_handle_t handle) {
  const Group* const group = record_of(call, handle).reduced_in;
  if (group == nullptr) return;
  const bool is_small =
      least_for_tree < 0 || std::cmp_less(starpu_data_get_size(handle), least_for_tree);
  merge(call, *group, handle, 0, is_small ? flat : 2);
}

void merge_all(const char* call) {
  std::unique_lock lock(reductions_mutex);
  const auto handles = open_reductions;
  lock.unlock();
  for (const auto& [number, handle] : handles) merge_if_open(call, handle);
}

}  // namespace plait::starpu::mpi

using namespace plait::starpu::mpi;

int starpu_mpi_redux_data(MPI_Comm comm, starpu_data_handle_t handle) {
  return merge(__func__, comm, handle, 0, flat);
}
int starpu_mpi_redux_data_prio(MPI_Comm comm, starpu_data_handle_t handle, int prio) {
  return merge(__func__, comm, handle, prio, flat);
}
int starpu_mpi_redux_data_tree(MPI_Comm comm, starpu_data_handle_t handle, int arity) {
  return merge(__func__, comm, handle, 0, arity);
}
int starpu_mpi_redux_data_prio_tree(MPI_Comm comm, starpu_data_handle_t handle, int prio,
                                    int arity) {
  return merge(__func__, comm, handle, prio, arity);
}

char* starpu_mpi_data_get_redux_map(starpu_data_handle_t handle) {
  Record& record = record_of(__func__, handle);
  return record.reduced_in != nullptr ? record.contributors.data() : nullptr;
}
