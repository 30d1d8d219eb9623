// In each round the ranks give their times, and all learn the largest. That was read before a rank
// leaves the round, and after it entered the round before. So the lead of the foremost clock over
// a rank's own has two bounds, which lie a few round trips apart.
#include "mpi/clocks.hpp"

#include <algorithm>
#include <random>

namespace plait::detail {

void align_traces(Courier& courier, Channel& channel, const Wire& wire, Tracer* tracer) {
  constexpr int rounds = 16;
  const auto now = [&] { return tracer != nullptr ? tracer->now().count() : 0; };
  const auto largest = [&](std::int64_t value) {
    courier.maximise(channel, {&value, 1});
    return value;
  };
  std::random_device random;
  channel.trace_key = static_cast<std::uint64_t>(
      largest(tracer != nullptr ? std::uniform_int_distribution<std::int64_t>(1)(random) : 0));
  if (channel.trace_key == 0) return;

  std::int64_t least = 0;
  std::int64_t most = INT64_MAX;
  for (std::int64_t round = 0, entered = 0; round < rounds; ++round) {
    const std::int64_t entered_before = entered;
    const std::int64_t foremost = largest(entered = now());
    least = std::max(least, foremost - now());
    if (round != 0) most = std::min(most, foremost - entered_before);
  }
  // Clocks that may be the same, as those of one machine are, stay as they are.
  if (tracer != nullptr)
    tracer->join(wire.rank, wire.size, Duration(least == 0 ? 0 : least + (most - least) / 2));
}

}  // namespace plait::detail
