#include "cache.hpp"

#include <mutex>
#include <utility>

#include "base/environment.hpp"
#include "data/values.hpp"
#include "session.hpp"

namespace plait::starpu::mpi {
namespace {

// Freeing less than this would cost more than the message that brought it.
constexpr std::size_t least_freed = 4096;

std::mutex listed_mutex;
/// All that have travelled since the cache was last emptied.
Handles listed;

/// Only a rank that has received a handle has a copy, unless it has been made the owner since.
void empty_cache(int rank, bool drops_copies) {
  std::unique_lock lock(listed_mutex);
  const auto handles = std::exchange(listed, {});
  lock.unlock();
  for (const auto& [number, handle] : handles) {
    Record& record = record_of("starpu_mpi_cache_flush_all_data", handle);
    record.is_listed = false;
    forget_sends(record);
    if (record.is_received.exchange(false) && drops_copies && record.owner != rank)
      drop_copy(handle, record);
  }
}

Record& record_for_rank(const char* call, starpu_data_handle_t handle, int rank) {
  group_of(call, MPI_COMM_WORLD).check(call, rank);
  return record_of(call, handle);
}

}  // namespace

std::atomic<bool> is_caching{true};

void start_cache() { is_caching = number_from("STARPU_MPI_CACHE").value_or(1) != 0; }
void stop_cache() { empty_cache(nobody, false); }

void add_to_cache(starpu_data_handle_t handle, Record& record) {
  const std::lock_guard lock(listed_mutex);
  listed.emplace(record.number, handle);
  record.is_listed = true;
}

void forget_in_cache(const Record& record) {
  if (!record.is_listed) return;
  const std::lock_guard lock(listed_mutex);
  listed.erase(record.number);
}

// With an init codelet, a correct program can tell whether the value is gone.
void drop_copy(starpu_data_handle_t handle, Record& record) {
  auto& data = static_cast<Datum&>(*handle);
  const bool stays = data.node->bytes() < least_freed && !data.reducer;
  record.is_received.store(false, std::memory_order_relaxed);
  record.is_stale.store(stays, std::memory_order_relaxed);
  if (!stays && has_value(data)) starpu_data_invalidate_submit(handle);
}

void flush(const char* call, const Group& group, starpu_data_handle_t handle) {
  if (!is_caching) return;
  Record& record = record_of(call, handle);
  forget_sends(record);
  record.is_received = false;
  // In a reduction, what a rank has is no copy but its contribution.
  if (record.owner >= 0 && record.owner != group.rank && record.reduced_in == nullptr)
    drop_copy(handle, record);
}

}  // namespace plait::starpu::mpi

using namespace plait::starpu::mpi;

int starpu_mpi_cache_is_enabled() { return is_caching ? 1 : 0; }

int starpu_mpi_cache_set(int enabled) {
  if (enabled == 0) empty_cache(session(__func__).wire->rank, true);
  is_caching = enabled != 0;
  return 0;
}

void starpu_mpi_cache_flush(MPI_Comm comm, starpu_data_handle_t handle) {
  flush(__func__, group_of(__func__, comm), handle);
}

void starpu_mpi_cache_flush_all_data(MPI_Comm comm) {
  empty_cache(group_of(__func__, comm).rank, true);
}

int starpu_mpi_cached_receive(starpu_data_handle_t handle) {
  return record_of(__func__, handle).is_received ? 1 : 0;
}

int starpu_mpi_cached_receive_set(starpu_data_handle_t handle) {
  return needs_receive(handle, record_of(__func__, handle)) ? 0 : 1;
}

void starpu_mpi_cached_receive_clear(starpu_data_handle_t handle) {
  forget_receive(handle, record_of(__func__, handle));
}

int starpu_mpi_cached_send(starpu_data_handle_t handle, int dest) {
  return static_cast<int>(record_for_rank(__func__, handle, dest).sent[dest / 64] >> dest % 64 & 1);
}

int starpu_mpi_cached_send_set(starpu_data_handle_t handle, int dest) {
  return needs_send(handle, record_for_rank(__func__, handle, dest), dest) ? 0 : 1;
}

void starpu_mpi_cached_send_clear(starpu_data_handle_t handle) {
  forget_sends(record_of(__func__, handle));
}
