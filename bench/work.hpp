// What a task computes.
#pragma once

#include <cstdint>

#include <plait/matrix_view.hpp>

namespace bench {

struct alignas(64) Cell {
  std::uint64_t value = 0;
  bool operator==(const Cell&) const = default;
};

/// One-to-one in `hash`, so a step that ran out of order shows in the final value.
PLAIT_HOST_DEVICE constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  return (hash ^ (hash >> 29) ^ value) * 0x9e3779b97f4a7c15;
}

/// A chain of dependent arithmetic. It is out of line, so that all runtimes run the same code.
std::uint64_t busy_work(std::uint64_t hash, std::uint32_t rounds);

/// How many rounds of busy work take this long on this machine.
std::uint32_t rounds_for(double nanoseconds);

/// The body of a task.
struct Work {
  std::uint32_t id;
  std::uint32_t rounds;

  template <class... Inputs>
  void operator()(Cell& target, const Inputs&... inputs) const {
    std::uint64_t hash = mix(target.value, id + 1);
    ((hash = mix(hash, inputs.value)), ...);
    target.value = rounds == 0 ? hash : busy_work(hash, rounds);
  }
};

}  // namespace bench
