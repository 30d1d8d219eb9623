#include "base/give_way.hpp"

#include <atomic>
#include <ctime>
#include <thread>

namespace plait::detail {
namespace {

// Finding out again costs two time slices.
constexpr Duration crowded_for = std::chrono::milliseconds(100);

alignas(apart) std::atomic<Clock::time_point> crowded_until{};

}  // namespace

bool give_way() {
  const auto start = Clock::now();
  if (start < crowded_until.load(std::memory_order_relaxed)) return false;
  std::this_thread::yield();
  const auto end = Clock::now();
  thread_local YieldMeter meter;
  if (end - start > YieldMeter::long_yield &&
      meter.went_elsewhere(end - start, cpu_time(CLOCK_PROCESS_CPUTIME_ID)))
    crowded_until.store(end + crowded_for, std::memory_order_relaxed);
  return true;
}

}  // namespace plait::detail
