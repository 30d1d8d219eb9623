#include "operations.hpp"

#include <algorithm>

#include "common/program.hpp"
#include "common/random.hpp"

namespace bench::operations {
namespace {

constexpr std::uint32_t batch = 2000;  ///< Tasks in a round, where the size does not say.
constexpr std::uint32_t lanes = 32;    ///< Cells that a stream of tasks takes in turn.

template <class Body>
std::size_t times(std::uint32_t count, Body body) {
  for (std::uint32_t i = 0; i < count; ++i) body(i);
  return count;
}

/// How many groups of the round's size fill a batch.
std::uint32_t groups(const Round& r) { return std::max(1U, batch / r.size); }

/// Calls `group` for a batch, with an update of cell 0 after each call.
template <class Group>
std::size_t grouped(const Round& r, Group group) {
  return r.size * times(groups(r), [&](std::uint32_t) { group(), r.side.update({}); });
}

/// Two rows of `width` cells take turns. Each task reads `inputs` cells of the other row.
std::size_t rows(const Round& r, std::uint32_t width, std::uint32_t inputs, std::uint32_t rounds,
                 std::uint32_t tasks) {
  return times(tasks, [&](std::uint32_t i) {
    const std::uint32_t row = i / width % 2 * width;
    const std::uint32_t first = std::min(std::max(i % width, 1U) - 1, width - inputs);
    r.side.update({row + i % width, width - row + first, inputs, rounds});
  });
}

std::size_t stencil(const Round& r) {
  const std::uint32_t width = std::min<std::uint32_t>(4 * r.cores, registered_cells / 2);
  return rows(r, width, 3, r.rounds, 100 * width);
}

std::size_t accesses(const Round& r) { return rows(r, r.size, r.size - 1, 0, 4 * r.size + 200); }

template <class AnyLoad>
std::size_t carry(const Round& r) {
  AnyLoad load;
  return times(batch, [&](std::uint32_t i) {
    load.words.front() = load.words.back() = i;
    r.side.carry(i % lanes, load);
  });
}

std::size_t captures(const Round& r) {
  return r.size == sizeof(LightLoad) ? carry<LightLoad>(r) : carry<HeavyLoad>(r);
}

std::size_t submitters(const Round& r) {
  const std::uint32_t each = 20 * batch / r.size;
  r.side.together(r.size, [&](std::uint32_t thread) {
    times(each, [&](std::uint32_t i) { r.side.update({thread * lanes + i % lanes}); });
  });
  return std::size_t{each} * r.size;
}

std::size_t start(const Round& r) { return r.side.update({}), 1; }
std::size_t enrol(const Round& r) { return r.side.enrol(r.fresh, 0), r.size; }
std::size_t use_once(const Round& r) { return r.side.enrol(r.fresh, r.size), r.size; }

std::size_t temporaries(const Round& r) {
  return times(r.size, [&](std::uint32_t i) { r.side.temporary(i % lanes); });
}

std::size_t partition(const Round& r) {
  r.side.partition(r.fresh, groups(r));
  return std::size_t{groups(r)} * r.size;
}

std::size_t acquire(const Round& r) {
  return times(batch, [&](std::uint32_t i) { r.side.acquire(i % r.size); });
}

std::size_t round_trips_of(std::uint32_t tasks, const Round& r) {
  return times(100, [&](std::uint32_t) {
    times(tasks, [&](std::uint32_t) { r.side.update({}); });
    r.side.acquire(0);
  });
}
std::size_t round_trips(const Round& r) { return round_trips_of(r.size, r); }
std::size_t single_trips(const Round& r) { return round_trips_of(1, r); }

std::size_t reduce(const Round& r) {
  return grouped(r, [&] { r.side.reduce(0, r.size); });
}

std::size_t commute(const Round& r) {
  return grouped(r, [&] { times(r.size, [&](std::uint32_t) { r.side.commute(0, 0); }); });
}

std::size_t commute_pairs(const Round& r) {
  const auto draw = [&](std::uint64_t i) { return example::random_bits(i) % r.size; };
  return times(batch, [&](std::uint32_t i) { r.side.commute(draw(2 * i), draw(2 * i + 1)); });
}

std::size_t scratch(const Round& r) {
  return times(r.size, [&](std::uint32_t i) { r.side.scratch(i % lanes); });
}

std::size_t out_of_turn(const Round& r) { return r.side.out_of_turn(0, r.size), r.size; }

/// The submitter computes for `size` microseconds, and so can a task on this cell.
Update lasting(const Round& r, std::uint32_t cell) { return {cell, 0, 0, r.rounds * r.size / 5}; }
void compute(const Round& r) {
  Cell own;
  lasting(r, 0).on(&own);
}

std::size_t overlap(const Round& r) {
  times(8 * r.cores, [&](std::uint32_t i) {
    r.side.update({i % registered_cells, 0, 0, r.rounds});
  });
  r.side.wait();
  compute(r);
  r.side.update(lasting(r, 0));
  return compute(r), 1;
}

std::size_t early_result(const Round& r) {
  r.side.update({0, 0, 0, r.rounds});
  for (std::uint32_t i = 1; i < r.cores; ++i)
    r.side.update(lasting(r, i % (registered_cells - 1) + 1));
  r.side.acquire(0);
  return compute(r), 1;
}

std::size_t recursion(const Round& r) {
  std::atomic<std::size_t> leaves = 0;
  r.side.spawn_and_wait({&r.side, &leaves, r.size, r.rounds});
  example::require(leaves == std::size_t{1} << r.size, "the recursion has lost tasks");
  return leaves;
}

constexpr Operation table[] = {
    {"start", "workers a core", {1, 10}, start, Setting::restarted},
    {"register", "handles", {1000, 1'000'000}, enrol, Setting::handles},
    {"use-once", "handles", {1000, 1'000'000}, use_once, Setting::handles},
    {"temporary", "handles", {100, 100'000}, temporaries, Setting::handles},
    {"partition", "parts", {10, 10'000}, partition, Setting::handles},
    {"acquire", "handles", {1, 1000}, acquire, Setting::handles},
    {"round-trip", "tasks", {1, 10}, round_trips},
    {"reduce", "tasks", {10, 10'000}, reduce},
    {"commute", "tasks", {10, 10'000}, commute},
    {"commute-pairs", "handles", {10, 1000}, commute_pairs},
    {"scratch", "tasks", {100, 10'000}, scratch},
    {"out-of-turn", "tasks", {100, 10'000}, out_of_turn},
    {"accesses", "accesses", {10, 100}, accesses},
    {"capture", "bytes", {sizeof(LightLoad), sizeof(HeavyLoad)}, captures},
    {"submitters", "threads", {2, 20}, submitters},
    {"crowded", "workers a core", {2, 10}, stencil, Setting::crowded},
    {"neighbours", "% of the cores", {10, 100}, stencil, Setting::neighbours},
    {"busy-trip", "% of the cores", {10, 100}, single_trips, Setting::neighbours},
    {"overlap", "µs", {200, 2000}, overlap, Setting::computing},
    {"early-result", "µs", {200, 2000}, early_result, Setting::computing},
    {"recursion", "levels", {8, 16}, recursion, Setting::computing},
    {"cholesky", "rows", {600, 6000}, nullptr, Setting::matrix},
};

}  // namespace

std::span<const Operation> all_operations() { return table; }

}  // namespace bench::operations
