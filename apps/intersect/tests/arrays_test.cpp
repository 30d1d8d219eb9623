#include "intersect/kernels/arrays.hpp"

#include <gtest/gtest.h>

#include <limits>

#include <plait/cuda.hpp>
#include <plait/opencl.hpp>

#include "intersect/tests/reference.hpp"

namespace plait::intersect {
namespace {

/// Spreads the steps over the least values, those around the middle, and the greatest.
template <class Key>
std::pair<std::vector<Key>, std::vector<Key>> random_keys(unsigned seed, std::size_t size) {
  std::mt19937_64 random(seed);
  const auto [a, b] = random_steps(random, size);
  const std::uint32_t last = std::max(a.empty() ? 0 : a.back(), b.empty() ? 0 : b.back());
  const auto spread = [last](const std::vector<std::uint32_t>& steps) {
    constexpr Key max = std::numeric_limits<Key>::max();
    std::vector<Key> keys(steps.size());
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const auto step = static_cast<Key>(steps[i]);
      keys[i] = steps[i] <= last / 3 ? std::numeric_limits<Key>::min() + step
                : steps[i] < last / 3 * 2
                    ? (std::is_signed_v<Key> ? 0 : max / 2) + step - static_cast<Key>(last / 2)
                    : max - static_cast<Key>(last - steps[i]);
    }
    return keys;
  };
  return {spread(a), spread(b)};
}

/// `run(mode, a, b, out)` gives the count. No vector has spare room, so sanitizers see any excess.
template <class Key, class Run>
void expect_reference(const std::vector<Key>& a, const std::vector<Key>& b, const Run& run) {
  for (const Mode mode : all_modes) {
    const auto expected = reference(mode, a, b);
    std::vector<Key> keys(std::min(a.size(), b.size()), 77);
    std::vector<std::uint8_t> flags(b.size(), 77);
    bool same = false;
    if (mode == Mode::mask) {
      const auto ones = static_cast<std::size_t>(std::count(expected.begin(), expected.end(), 1));
      same = run(mode, a, b, flags) == ones &&
             std::equal(flags.begin(), flags.end(), expected.begin());
    } else {
      keys.resize(run(mode, a, b, keys));
      same = keys == expected;
    }
    ASSERT_TRUE(same) << a.size() << " and " << b.size() << " keys, mode " << static_cast<int>(mode)
                      << ", " << 8 * sizeof(Key) << " bits, signed " << std::is_signed_v<Key>;
  }
}

template <class Key, class Run>
void expect_reference(unsigned seed, std::size_t size, const Run& run) {
  SCOPED_TRACE(seed);
  const auto [a, b] = random_keys<Key>(seed, size);
  expect_reference(a, b, run);
}

template <class Run>
void expect_reference_in_all_types(unsigned seed, std::size_t size, const Run& run) {
  expect_reference<std::int32_t>(4 * seed, size, run);
  expect_reference<std::uint32_t>(4 * seed + 1, size, run);
  expect_reference<std::int64_t>(4 * seed + 2, size, run);
  expect_reference<std::uint64_t>(4 * seed + 3, size, run);
}

auto on_one_core(const Simd& simd) {
  return [&simd](Mode mode, const auto& a, const auto& b, auto& out) {
    return intersect(mode, std::span(a), std::span(b), out.data(), simd);
  };
}

/// With `launches`, the tasks are recorded and run so often.
auto as_tasks(Runtime& runtime, Place place, int launches = 0) {
  return [=, &runtime](Mode mode, const auto& a, const auto& b, auto& out) {
    const auto x = runtime.data(std::span(a));
    const auto y = runtime.data(std::span(b));
    const auto results = runtime.data(std::span(out));
    const auto count = runtime.variable<std::uint64_t>();
    const auto submit = [&] { submit_intersection(runtime, place, mode, x, y, results, count); };
    if (launches == 0) {
      submit();
    } else {
      const Recording recording = runtime.record(submit);
      for (int i = 0; i < launches; ++i) {
        *runtime.acquire(count.write()) = 0;
        runtime.launch(recording);
      }
    }
    return *runtime.acquire(count.read());
  };
}

void expect_reference_as_tasks(Place place, std::size_t longest) {
  Runtime runtime({.cpu_workers = 2});
  if (place.backend != nullptr && runtime.start(*place.backend) == 0) GTEST_SKIP() << "no device";
  const auto run = as_tasks(runtime, place);
  for (unsigned seed = 0; const std::size_t size : {0, 1, 2, 9, 100, 1000, 8000, 20'000})
    expect_reference_in_all_types(seed++, size, run);
  expect_reference_in_all_types(0, longest, run);
}

/// Enough for seven parts. The copies of one value make a part too long to wait in a worker's
/// buffer, and leave others empty.
void expect_reference_in_many_parts(const Config& config, int launches = 0) {
  auto [a, b] = random_keys<std::uint32_t>(1, 240'000);
  const std::uint32_t repeated = a[a.size() / 2];
  a.insert(std::ranges::lower_bound(a, repeated), 90'000, repeated);
  b.insert(std::ranges::lower_bound(b, repeated), 80'000, repeated);
  Runtime runtime(config);
  expect_reference(a, b, as_tasks(runtime, cpu, launches));
  runtime.wait();
}

TEST(Arrays, EveryInstructionSetMatchesTheStandardLibrary) {
  for (const auto& [name, simd] : simd_versions()) {
    SCOPED_TRACE(name);
    for (unsigned seed = 0; seed < 150 && !HasFailure(); ++seed)
      expect_reference_in_all_types(seed, seed % 10 == 9 ? 20'000 : seed, on_one_core(*simd));
  }
}

TEST(Arrays, AFewKeysAreFoundAnywhereInALongList) {
  std::vector<std::uint32_t> many;
  for (std::uint32_t key = 2; key < 300; key += 2) many.insert(many.end(), 1 + key % 3, key);
  const std::vector<std::vector<std::uint32_t>> lists{
      {1}, {2}, {298}, {299}, {2, 298}, {4, 4, 4}, {0, 6, 6, 7}, {101, 200, 200, 400}};
  for (const auto& [name, simd] : simd_versions()) {
    SCOPED_TRACE(name);
    for (const auto& few : lists) {
      expect_reference(few, many, on_one_core(*simd));
      expect_reference(many, few, on_one_core(*simd));
    }
  }
}

TEST(Arrays, CpuTasksMatchTheStandardLibrary) { expect_reference_as_tasks(cpu, 200'000); }
TEST(Arrays, AnyNumberOfWorkersKeepsThePartsInOrder) {
  for (const unsigned workers : {1, 3, 12})
    expect_reference_in_many_parts({.cpu_workers = workers});
}
TEST(Arrays, NoPartWaitsForOneThatASeedHoldsBack) {
  expect_reference_in_many_parts({.cpu_workers = 4, .seed = 1});
}
TEST(Arrays, ARecordedIntersectionStartsAfreshAtEachLaunch) {
  expect_reference_in_many_parts({.cpu_workers = 4}, 3);
}
TEST(Arrays, CudaMatchesTheStandardLibrary) {
  expect_reference_as_tasks(cuda::device(), 1'000'000);
}
TEST(Arrays, OpenClMatchesTheStandardLibrary) {
  expect_reference_as_tasks(opencl::device(), 70'000);
}

TEST(Arrays, AResultThatCannotFitIsRefused) {
  Runtime runtime({.cpu_workers = 1});
  const std::vector<std::int32_t> keys{1, 2, 3};
  const auto list = runtime.data(std::span(keys));
  const auto count = runtime.variable<std::uint64_t>();
  const auto submit = [&](Mode mode, std::size_t room) {
    submit_intersection(runtime, cpu, mode, list, list, runtime.vector<std::int32_t>(room), count);
  };
  EXPECT_THROW(submit(Mode::common, 2), Error);
  EXPECT_THROW(submit(Mode::mask, 3), Error);
}

}  // namespace
}  // namespace plait::intersect
