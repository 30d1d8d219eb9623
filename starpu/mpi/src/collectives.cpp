// Moving the values of handles that have owners, apart from tasks.
#include <span>
#include <utility>
#include <vector>

#include "cache.hpp"
#include "message.hpp"
#include "reductions.hpp"
#include "session.hpp"

using namespace plait::starpu;
using namespace plait::starpu::mpi;

namespace {

using Handle = starpu_data_handle_t;
using Callback = void (*)(void*);

void finish(const char* call, const Group& group, const Order& order, bool waits,
            std::function<void()> callback) {
  if (!waits) return post(call, group, order, std::move(callback));
  post_and_wait(call, group, order);
  if (callback) callback();
}

int bring(const char* call, MPI_Comm comm, Handle handle, int to, bool waits,
          std::function<void()> callback = {}) {
  const Group& group = group_of(call, comm);
  group.check(call, to);
  const int owner = owner_of(call, group, handle);
  merge_if_open(call, handle);
  if (owner == to || owner == STARPU_MPI_PER_NODE) return 0;
  Record& record = record_of(call, handle);
  if (group.rank == to && needs_receive(handle, record))
    finish(call, group, {Way::receive, handle, owner, tag_of(call, handle)}, waits,
           std::move(callback));
  if (group.rank == owner && needs_send(handle, record, to))
    finish(call, group, {Way::send, handle, to, tag_of(call, handle)}, waits, {});
  return 0;
}

int exchange_with_root(const char* call, MPI_Comm comm, std::span<Handle> handles, int root,
                       bool root_sends, std::function<void()> on_root,
                       std::function<void()> elsewhere) {
  const Group& group = group_of(call, comm);
  group.check(call, root);
  const bool is_root = group.rank == root;
  std::vector<Order> orders;
  for (auto* const handle : handles) {
    if (handle == nullptr) continue;
    const int owner = owner_of(call, group, handle);
    merge_if_open(call, handle);
    if (is_root && root_sends) record_of(call, handle).is_stale = true;
    if (owner != root && (is_root || owner == group.rank))
      orders.push_back({is_root == root_sends ? Way::send : Way::receive, handle,
                        is_root ? owner : root, tag_of(call, handle)});
  }
  const auto callback = after(orders.size(), std::move(is_root ? on_root : elsewhere));
  for (const Order& order : orders) post(call, group, order, callback);
  return 0;
}

}  // namespace

int starpu_mpi_get_data_on_node(MPI_Comm comm, Handle handle, int node) {
  return bring(__func__, comm, handle, node, true);
}

int starpu_mpi_get_data_on_node_detached(MPI_Comm comm, Handle handle, int node, Callback callback,
                                         void* arg) {
  return bring(__func__, comm, handle, node, false, bound(callback, arg));
}

void starpu_mpi_get_data_on_all_nodes_detached(MPI_Comm comm, Handle handle) {
  for (int rank = 0, ranks = group_of(__func__, comm).size(); rank < ranks; ++rank)
    bring(__func__, comm, handle, rank, false);
}

void starpu_mpi_data_migrate(MPI_Comm comm, Handle handle, int new_rank) {
  Record& record = record_of(__func__, handle);
  if (record.owner == new_rank) return;
  bring(__func__, comm, handle, new_rank, false);
  const Group& group = group_of(__func__, comm);
  if (std::exchange(record.owner, new_rank) == group.rank) record.is_stale = true;
  flush(__func__, group, handle);
}

int starpu_mpi_data_cpy_priority(Handle dst_handle, Handle src_handle, MPI_Comm comm,
                                 int asynchronous, Callback callback, void* arg, int priority) {
  const char* const call = "starpu_mpi_data_cpy";
  if (dst_handle == src_handle) {
    if (callback != nullptr) callback(arg);
    return 0;
  }
  const Group& group = group_of(call, comm);
  const int from = owner_of(call, group, src_handle);
  const int to = owner_of(call, group, dst_handle);
  const auto has = [&](int owner) { return owner == group.rank || owner == STARPU_MPI_PER_NODE; };
  const bool waits = asynchronous == 0;
  merge_if_open(call, src_handle);
  merge_if_open(call, dst_handle);
  flush(call, group, dst_handle);
  if (has(from) && to != from && from != STARPU_MPI_PER_NODE)
    for (int rank = 0; rank < group.size(); ++rank)
      if (rank != from && (rank == to || to == STARPU_MPI_PER_NODE))
        finish(call, group, {Way::send, src_handle, rank, tag_of(call, dst_handle), priority},
               waits, {});
  if (has(to) && has(from))
    return starpu_data_cpy_priority(dst_handle, src_handle, asynchronous, callback, arg, priority);
  if (has(to))
    finish(call, group, {Way::receive, dst_handle, from, tag_of(call, dst_handle), priority}, waits,
           bound(callback, arg));
  return 0;
}

int starpu_mpi_data_cpy(Handle dst_handle, Handle src_handle, MPI_Comm comm, int asynchronous,
                        Callback callback, void* arg) {
  return starpu_mpi_data_cpy_priority(dst_handle, src_handle, comm, asynchronous, callback, arg, 0);
}

int starpu_mpi_scatter_detached(Handle* handles, int count, int root, MPI_Comm comm,
                                Callback root_callback, void* root_arg, Callback callback,
                                void* arg) {
  return exchange_with_root(__func__, comm, std::span(handles, count), root, true,
                            bound(root_callback, root_arg), bound(callback, arg));
}

int starpu_mpi_gather_detached(Handle* handles, int count, int root, MPI_Comm comm,
                               Callback root_callback, void* root_arg, Callback callback,
                               void* arg) {
  return exchange_with_root(__func__, comm, std::span(handles, count), root, false,
                            bound(root_callback, root_arg), bound(callback, arg));
}
