#include "work.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/timing.hpp"

namespace bench {

[[gnu::noinline]] std::uint64_t busy_work(std::uint64_t hash, std::uint32_t rounds) {
  for (std::uint32_t round = 0; round < rounds; ++round) hash = mix(hash, 0);
  return hash;
}

std::uint32_t rounds_for(double nanoseconds) {
  constexpr std::uint32_t rounds = 200'000;
  // Volatile, so that the call stays between the two readings of the clock.
  volatile std::uint64_t hash = 1;
  double fastest = std::numeric_limits<double>::infinity();
  for (int trial = 0; trial < 100; ++trial)
    fastest = std::min(fastest, example::seconds([&] { hash = busy_work(hash, rounds); }));
  return static_cast<std::uint32_t>(std::ceil(nanoseconds * 1e-9 * rounds / fastest));
}

}  // namespace bench
