// Small facts and instructions of the processor.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <ctime>

namespace plait::detail {

/// Processors fetch cache lines in pairs, so data of different threads stays this far apart.
inline constexpr std::size_t apart = 128;

using Clock = std::chrono::steady_clock;
using Duration = std::chrono::nanoseconds;

/// Reads the CPU clock of the thread, or that of the process.
inline Duration cpu_time(clockid_t clock) {
  timespec used{};
  clock_gettime(clock, &used);
  return std::chrono::seconds(used.tv_sec) + Duration(used.tv_nsec);
}

inline void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

inline void prefetch_for_write(const void* address) {
#if defined(__x86_64__)
  // Without -mprfchw the builtin fetches for reading, and the store would then miss again.
  asm volatile("prefetchw (%0)" : : "r"(address));
#else
  __builtin_prefetch(address, 1);
#endif
}

/// Keeps a later load from passing an earlier store. It decides only who wakes whom and never
/// publishes data, so ThreadSanitizer, which does not model fences, misses nothing.
inline void store_load_fence() {
#pragma GCC diagnostic push
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wtsan"
#endif
  std::atomic_thread_fence(std::memory_order_seq_cst);
#pragma GCC diagnostic pop
}

/// Adds to a counter that has one writer, without a locked instruction.
template <class T>
void bump(std::atomic<T>& counter) {
  counter.store(counter.load(std::memory_order_relaxed) + 1, std::memory_order_release);
}

}  // namespace plait::detail
