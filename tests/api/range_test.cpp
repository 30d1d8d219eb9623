#include <algorithm>
#include <atomic>
#include <stdexcept>
#include <vector>

#include <plait/plait.hpp>

#include "support/checks.hpp"
#include "support/own_kernels.hpp"

namespace plait::test {
namespace {

using std::size_t;
using Counts = std::span<int>;

/// Long enough for a range of a few thousand indices to be worth splitting.
void toil() {
  for (volatile int round = 0; round < 300;) round = round + 1;
}

class Ranges : public testing::Test {
 protected:
  static constexpr size_t side = 24;
  static constexpr size_t cell_count = side * side * side;

  static void visit(Counts counts, size_t i, size_t j = 0, size_t k = 0) {
    toil();
    ++std::atomic_ref(counts[i + side * (j + side * k)]);
  }

  /// Whether the cells of the box were visited `times` times, and no others.
  testing::AssertionResult covered(const Range<3>& box, int times) {
    rt.wait();
    for (size_t n = 0; n < cell_count; ++n) {
      const size_t index[] = {n % side, n / side % side, n / side / side};
      bool inside = true;
      for (size_t d = 0; d < 3; ++d) inside &= box.begin[d] <= index[d] && index[d] < box.end[d];
      if (buffer[n] != (inside ? times : 0))
        return testing::AssertionFailure() << "cell " << n << " has " << buffer[n] << " visits";
    }
    std::ranges::fill(buffer, 0);
    return testing::AssertionSuccess();
  }

  std::vector<int> buffer = std::vector<int>(cell_count);
  Runtime rt{{.cpu_workers = 4}};
  Vector<int> cells = rt.data(std::span(buffer));
};

TEST_F(Ranges, AKernelGetsEachIndexOnceInOneTwoOrThreeDimensions) {
  rt.submit([](size_t i, Counts all) { visit(all, i); }, range(cell_count), cells.update());
  EXPECT_TRUE(covered(range(side, side, side), 1));
  rt.submit([](size_t i, size_t j, Counts all) { visit(all, i, j); }, Range<2>{{3, 1}, {20, 24}},
            cells.update());
  EXPECT_TRUE(covered({{3, 1, 0}, {20, 24, 1}}, 1));
  const Range<3> box{{1, 2, 3}, {24, 19, 22}};
  rt.submit([](size_t i, size_t j, size_t k, Counts all) { visit(all, i, j, k); }, box,
            cells.update());
  EXPECT_TRUE(covered(box, 1));
}

// The way in which a range is cut depends on what earlier ones took, hence the repeats.
TEST_F(Ranges, TheBoxesThatAKernelGetsTileTheRange) {
  const auto per_box = [](Range<3> box, Counts all) {
    EXPECT_GT(box.size(), 0U);
    for (size_t k = box.begin[2]; k < box.end[2]; ++k)
      for (size_t j = box.begin[1]; j < box.end[1]; ++j)
        for (size_t i = box.begin[0]; i < box.end[0]; ++i) visit(all, i, j, k);
  };
  for (const Range<3>& box : {Range<3>{{1, 2, 3}, {24, 19, 22}}, Range<3>{{5, 0, 0}, {6, 24, 24}},
                              Range<3>{{0, 0, 7}, {23, 23, 8}}, Range<3>{{4, 4, 4}, {5, 5, 5}}}) {
    for (int i = 0; i < 3; ++i) rt.submit(per_box, box, cells.update());
    EXPECT_TRUE(covered(box, 3));
  }
}

TEST_F(Ranges, AnEmptyOneCallsNoKernelButIsStillATask) {
  const auto never = [](Range<2> /*box*/, Counts /*all*/) { ADD_FAILURE() << "it was called"; };
  rt.submit([](Counts all) { linger(), visit(all, 0); }, cells.update());
  for (const Range<2>& box : {range(0, 5), range(5, 0), Range<2>{{7, 0}, {3, 5}}}) {
    rt.wait(rt.submit(never, box, cells.update()));
    EXPECT_EQ(buffer[0], 1);
  }
}

TEST_F(Ranges, IndicesMayExceed32Bits) {
  constexpr size_t first = size_t{1} << 40;
  constexpr size_t count = size_t{1} << 34;
  const auto sum = rt.variable<size_t>().reduce_with(0, std::plus{});
  rt.submit([](Range<1> box, size_t& total) { total += box.begin[0] >= first ? box.size() : 0; },
            Range<1>{{first}, {first + count}}, sum.reduce());
  EXPECT_EQ(*rt.acquire(sum.read()), count);
}

TEST_F(Ranges, OneThatCannotBeCountedIsRefused) {
  const auto submit = [&](Range<2> box) { rt.submit([](size_t /*i*/, size_t /*j*/) {}, box); };
  EXPECT_TRUE(throws_error([&] { submit(range(4, -1)); }, {"negative"}));
  EXPECT_TRUE(throws_error([&] { submit(range(1L << 32, 1L << 32)); }, {"2^63"}));
}

TEST_F(Ranges, LongIndicesRunSideBySide) {
  std::atomic<int> running = 0;
  std::atomic<bool> overlapped = false;
  const auto nap = [&](size_t /*i*/) {
    if (++running > 1) overlapped = true;
    if (!overlapped) linger();
    --running;
  };
  rt.wait(rt.submit(nap, range(64)));
  EXPECT_TRUE(overlapped);
}

TEST_F(Ranges, EachWorkerHasItsOwnReductionAndScratchMemory) {
  const auto sum = rt.variable(size_t{5}).reduce_with(0, std::plus{});
  const auto through_scratch = [](size_t i, volatile size_t& work, size_t& total) {
    work = i;
    const size_t before = total;
    toil();
    total = before + work;
  };
  const auto work = rt.variable<size_t>();
  for (int i = 0; i < 4; ++i)
    rt.submit(through_scratch, range(10'000), work.scratch(), sum.reduce());
  EXPECT_EQ(*rt.acquire(sum.read()), 5 + 4 * (10'000U * 9'999 / 2));
}

TEST_F(Ranges, SeveralRunAtOnceAndEachEndsBeforeItsSuccessor) {
  const auto parts = cells.split(6);
  const auto step = [](size_t i, Counts part, int round) {
    EXPECT_EQ(part[i], round);
    visit(part, i);
  };
  on_threads(2, [&](int thread) {
    for (int round = 0; round < 4; ++round)
      for (size_t k = thread; k < parts.size(); k += 2)
        rt.submit(step, range(parts[k].size()), parts[k].update(), round);
  });
  EXPECT_TRUE(covered(range(side, side, side), 4));
}

TEST_F(Ranges, IndicesThatThrowFailTheTaskOnce) {
  const auto picky = [](size_t i, Counts all) {
    visit(all, i);
    if (i % 1000 == 999) throw std::range_error("bad index");
  };
  rt.submit({.name = "picky"}, picky, range(cell_count), cells.update());
  rt.submit([](std::span<const int> /*all*/) { ADD_FAILURE() << "it ran"; }, cells.read());
  const auto result = throws_task_error([&] { rt.wait(); }, {"task 'picky'", "bad index"});
  EXPECT_TRUE(result);
  EXPECT_FALSE(mentions(result.message(), {"more task"}));
  EXPECT_NO_THROW(rt.wait());
}

TEST_F(Ranges, HooksComeOnceAroundAllIndices) {
  std::vector<long> visited;
  const auto note = [&] { visited.push_back(std::ranges::count(buffer, 1)); };
  rt.submit(
      {.prologue = note, .epilogue = note}, [](size_t i, Counts all) { visit(all, i); },
      range(cell_count), cells.update());
  rt.wait();
  EXPECT_EQ(visited, (std::vector<long>{0, cell_count}));
}

using RangesOnDevices = OnHardware;

TEST_P(RangesOnDevices, TheKernelGetsTheWholeRangeUnlessItIsEmpty) {
  Values buffer(30);
  Testbed bed(GetParam());
  const auto x = bed.runtime().data(MatrixView(buffer.data(), 6, 5));
  submit_over_range(bed, {.on = bed.device()}, {.recipe = {.constant = 7}}, {{1, 2}, {4, 5}}, x,
                    Mode::update);
  submit_over_range(bed, {.on = bed.device()}, {.throws = true}, range(6, 0), x, Mode::update);
  bed.runtime().wait();
  for (size_t n = 0; n < buffer.size(); ++n)
    EXPECT_EQ(buffer[n], n % 6 >= 1 && n % 6 < 4 && n / 6 >= 2 ? 7U : 0U) << n;
}

INSTANTIATE_TEST_SUITE_P(, RangesOnDevices,
                         testing::Values(Hardware::one_sim, Hardware::cuda, Hardware::opencl),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace plait::test
