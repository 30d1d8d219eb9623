// Which ranks have a copy of a value. The owner and each such rank keep count alike, unasked.
#pragma once

#include <atomic>

#include "record.hpp"

namespace plait::starpu::mpi {

[[gnu::visibility("hidden")]] extern std::atomic<bool> is_caching;

void start_cache();
void stop_cache();

void add_to_cache(starpu_data_handle_t handle, Record& record);
void forget_in_cache(const Record& record);

/// Discards this rank's copy of another's value.
void drop_copy(starpu_data_handle_t handle, Record& record);

/// These note a message, and return whether it is needed.
inline bool needs_receive(starpu_data_handle_t handle, Record& record) {
  if (!is_caching.load(std::memory_order_relaxed)) return true;
  if (record.is_received.load(std::memory_order_relaxed)) return false;
  if (!record.is_listed.load(std::memory_order_relaxed)) add_to_cache(handle, record);
  return !record.is_received.exchange(true);
}

inline bool needs_send(starpu_data_handle_t handle, Record& record, int to) {
  if (!is_caching.load(std::memory_order_relaxed)) return true;
  std::atomic<std::uint64_t>& word = record.sent[to / 64];
  const std::uint64_t bit = std::uint64_t{1} << to % 64;
  if ((word.load(std::memory_order_relaxed) & bit) != 0) return false;
  if (!record.is_listed.load(std::memory_order_relaxed)) add_to_cache(handle, record);
  return (word.fetch_or(bit) & bit) == 0;
}

inline void forget_sends(Record& record) {
  for (auto& word : record.sent) word.store(0, std::memory_order_relaxed);
}

inline void forget_receive(starpu_data_handle_t handle, Record& record) {
  if (record.is_received.load(std::memory_order_relaxed)) drop_copy(handle, record);
}

void flush(const char* call, const Group& group, starpu_data_handle_t handle);

}  // namespace plait::starpu::mpi
