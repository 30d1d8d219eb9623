#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include <plait/plait.hpp>

#include "support/checks.hpp"

namespace plait::test {
namespace {

void increment_all(std::span<int> elements) {
  for (int& element : elements) ++element;
}

class Handles : public testing::Test {
 protected:
  std::vector<int> buffer = std::vector<int>(10);
  Runtime rt{{.cpu_workers = 2}};
};

TEST_F(Handles, SplitGivesTheFirstPartsTheRemainder) {
  std::vector<std::size_t> sizes;
  for (const auto& part : rt.data(std::span(buffer)).split(4)) sizes.push_back(part.size());
  EXPECT_EQ(sizes, (std::vector<std::size_t>{3, 3, 2, 2}));
}

TEST_F(Handles, TilesAtTheFarEdgesAreSmaller) {
  const auto tiles = rt.matrix<int>(5, 7).tile(2, 3);
  EXPECT_EQ(std::pair(tiles.rows(), tiles.cols()), std::pair(3UL, 3UL));
  EXPECT_EQ(std::pair(tiles(1, 1).rows(), tiles(1, 1).cols()), std::pair(2UL, 3UL));
  EXPECT_EQ(std::pair(tiles(2, 2).rows(), tiles(2, 2).cols()), std::pair(1UL, 1UL));
}

TEST_F(Handles, TheSameCutGivesTheSameParts) {
  const auto x = rt.data(std::span(buffer));
  const auto first = x.split(2);
  first[1].named("upper half");
  EXPECT_EQ(x.split(2)[1].name(), "upper half");
}

TEST_F(Handles, EmptyDataAndEmptyPartsAreUsable) {
  const auto x = rt.data(std::span(buffer));
  for (const auto& part : x.split(15)) rt.submit(increment_all, part.update());
  rt.submit(increment_all, x.update());
  rt.submit(increment_all, rt.data(std::span<int>()).update());
  rt.submit(increment_all, rt.vector<int>(0).write());
  EXPECT_EQ(rt.matrix<int>(0, 4).tile(2, 2).rows(), 0U);
  rt.wait();
  EXPECT_EQ(buffer, std::vector<int>(10, 2));
}

TEST_F(Handles, ConstMemoryCanBeRegisteredTwiceAndRead) {
  std::iota(buffer.begin(), buffer.end(), 0);
  const auto a = rt.data(std::span<const int>(buffer));
  const auto b = rt.data(std::span<const int>(buffer).subspan(5));
  rt.submit([](std::span<const int> u, std::span<const int> v) { EXPECT_EQ(u[1] + v[1], 7); },
            a.read(), b.read());
  rt.wait();
}

TEST_F(Handles, CpuTasksWorkInTheProgramsOwnMemory) {
  const auto matrix = rt.data(MatrixView(buffer.data(), 3, 2, 5));
  rt.submit([&](MatrixView<const int> tile) { EXPECT_EQ(&tile(1, 0), &buffer[6]); },
            matrix.tile(2, 1)(0, 1).read());
  rt.wait();
}

TEST_F(Handles, OwnedAndPrivateMemoryHasTheElementsAlignment) {
  struct alignas(1024) Wide {
    char byte;
  };
  const auto check = [](std::span<Wide> elements) {
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(elements.data()) % alignof(Wide), 0U);
  };
  const auto x = rt.vector<Wide>(3).reduce_with({}, [](Wide a, Wide /*b*/) { return a; });
  for (const Mode mode : {Mode::write, Mode::scratch, Mode::reduce})
    rt.submit(check, x.access(mode));
  rt.wait();
}

TEST_F(Handles, ScratchLeavesTheValueAlone) {
  const auto x = rt.data(std::span(buffer));
  rt.submit(
      [](std::span<int> memory) {
        EXPECT_EQ(memory.size(), 10U);
        std::ranges::fill(memory, 9);
      },
      x.scratch());
  rt.wait();
  EXPECT_EQ(buffer, std::vector<int>(10, 0));
}

TEST_F(Handles, VariablesMayOwnMemory) {
  const auto text = rt.variable(std::string(100, 'a'));
  const auto lines = rt.vector<std::string>(3);
  const auto append = [](const std::string& from, std::string& work, std::span<std::string> to) {
    work = from;
    for (std::string& line : to) line = work + "b";
  };
  for (const auto& part : lines.split(2))
    rt.submit(append, text.read(), text.scratch(), part.write());
  EXPECT_EQ((*rt.acquire(lines.read()))[2], std::string(100, 'a') + "b");
}

TEST_F(Handles, VariablesMayBeMoveOnly) {
  const auto box = rt.variable(std::make_unique<int>(4));
  rt.submit([](std::unique_ptr<int>& pointer) { ++*pointer; }, box.update());
  EXPECT_EQ(**rt.acquire(box.read()), 5);
}

TEST_F(Handles, MapsCanBeReduced) {
  using Counts = std::map<std::string, int>;
  Counts counts{{"0", 1}};
  const auto x = rt.data(counts).reduce_with({}, [](Counts a, const Counts& b) {
    for (const auto& [key, count] : b) a[key] += count;
    return a;
  });
  for (int i = 0; i < 300; ++i)
    rt.submit([i](Counts& mine) { ++mine[std::to_string(i % 3)]; }, x.reduce());
  rt.wait();
  EXPECT_EQ(counts, (Counts{{"0", 101}, {"1", 100}, {"2", 100}}));
}

TEST_F(Handles, AReductionOfUnwrittenDataGivesJustTheContributions) {
  const auto product = rt.variable<int>().reduce_with(1, std::multiplies{});
  for (const int factor : {2, 3, 7}) rt.submit([factor](int& p) { p *= factor; }, product.reduce());
  EXPECT_EQ(*rt.acquire(product.read()), 42);
}

TEST_F(Handles, PartsInheritAReductionThatIsSetAfterTheSplit) {
  const auto x = rt.data(std::span(buffer));
  const auto parts = x.split(2);
  x.reduce_with(0, std::plus{});
  for (int i = 0; i < 6; ++i) rt.submit(increment_all, parts[i % 2].reduce());
  rt.wait();
  EXPECT_EQ(buffer, std::vector<int>(10, 3));
}

TEST_F(Handles, ANewReductionAppliesOnlyToLaterTasks) {
  const auto x = rt.variable(1).reduce_with(0, std::plus{});
  rt.submit(
      [](int& sum) {
        linger();
        sum += 4;
      },
      x.reduce());
  x.reduce_with(1, std::multiplies{});
  rt.submit([](int& product) { product *= 3; }, x.reduce());
  EXPECT_EQ(*rt.acquire(x.read()), 15);
}

TEST_F(Handles, OwnCutsMayLeaveGapsAndComeInAnyOrder) {
  const auto x = rt.data(std::span(buffer));
  const auto parts = x.partition({x.view().subspan(6, 3), x.view().subspan(1, 2)});
  rt.submit(increment_all, x.update());
  for (const std::size_t k : {0, 1, 0}) rt.submit(increment_all, parts[k].update());
  rt.submit(increment_all, x.update());
  rt.wait();
  EXPECT_EQ(buffer, (std::vector{2, 3, 3, 2, 2, 2, 4, 4, 4, 2}));
}

TEST_F(Handles, ManyOverlappingWindowsCanBeKept) {
  constexpr std::size_t count = 20'000;
  std::vector<int> values(count + 1);
  std::vector<int> expected = values;
  long total = 0;
  long expected_total = 0;
  const auto x = rt.data(std::span(values));
  const auto sum = rt.data(total);
  const auto window = [&](std::size_t i) { return x.partition({x.view().subspan(i, 2)})[0]; };
  std::vector<Vector<int>> kept(count);
  for (std::size_t i = 0; i < count; ++i) kept[i] = window(i).named(std::to_string(i));
  EXPECT_EQ(window(1234).name(), "1234");

  std::minstd_rand random(1);
  for (std::size_t step = 0; step < 2 * count; ++step) {
    const std::size_t i = random() % count;
    if (step % 8 == 0) kept[i] = x.partition({x.view().subspan(i, 2), x.view().last(0)})[0];
    if (random() % 100 == 0) {
      rt.submit(increment_all, kept[i].update());
      increment_all(std::span(expected).subspan(i, 2));
    } else {
      rt.submit([](std::span<const int> two, long& s) { s += two[0] + two[1]; }, kept[i].read(),
                sum.update());
      expected_total += expected[i] + expected[i + 1];
    }
  }
  rt.wait();
  EXPECT_EQ(values, expected);
  EXPECT_EQ(total, expected_total);
}

TEST_F(Handles, OwnCutsMustLieApartAndWithinTheWhole) {
  const std::span all(buffer);
  const auto x = rt.data(all.subspan(1, 8)).named("field");
  const auto cut = [&](std::span<int> a, std::span<int> b) {
    return [&x, a, b] { static_cast<void>(x.partition({a, b})); };
  };
  EXPECT_TRUE(throws_error(cut(all.subspan(1, 4), all.subspan(4, 2)), {"'field'", "overlap"}));
  EXPECT_TRUE(throws_error(cut(all.first(2), all.subspan(4, 2)), {"'field'", "outside"}));
  EXPECT_TRUE(throws_error(cut(all.subspan(1, 2), all.last(2)), {"'field'", "outside"}));
  const auto matrix = rt.matrix<int>(4, 4).tile(2, 4)(0, 0);
  EXPECT_TRUE(throws_error(
      [&] {
        static_cast<void>(matrix.partition({{matrix.view().data, 3, 2, 4}}));
      },
      {"outside"}));
}

TEST_F(Handles, WritingPartsThatLeaveGapsDoesNotWriteTheWhole) {
  const auto x = rt.vector<int>(10);
  const auto parts = x.partition({x.view().first(4)});
  rt.submit([](std::span<int> part) { part[0] = 1; }, parts[0].write());
  EXPECT_TRUE(throws_error([&] { rt.submit(increment_all, x.update()); }, {"never written"}));
  rt.submit([](std::span<int> rest) { rest[0] = 2; }, x.partition({x.view().last(6)})[0].write());
  EXPECT_EQ((*rt.acquire(x.read()))[4], 2);
}

TEST_F(Handles, InvalidatingPartsThatLeaveGapsSparesTheGaps) {
  const auto x = rt.data(std::span(buffer));
  x.partition({x.view().first(4)})[0].invalidate();
  EXPECT_NO_THROW(rt.wait(rt.submit(increment_all, x.split(2)[1].update())));
}

TEST_F(Handles, HalfWrittenPartsOutliveTheHandleOfTheirWhole) {
  auto whole = rt.vector<int>(10);
  const auto halves = whole.split(2);
  const auto set = [](std::span<int> half, int value) { half.back() = value; };
  rt.submit(set, halves[0].write(), 1);
  whole = {};
  EXPECT_TRUE(
      throws_error([&] { rt.submit(increment_all, halves[1].update()); }, {"never written"}));
  rt.submit(set, halves[1].write(), 2);
  EXPECT_EQ(rt.acquire(halves[0].read())->back(), 1);
  EXPECT_EQ(rt.acquire(halves[1].read())->back(), 2);
}

TEST_F(Handles, DataLikeAViewHasItsShapeButNeitherItsMemoryNorAValue) {
  const auto copy = rt.data_like(MatrixView(buffer.data(), 2, 3, 4));
  EXPECT_TRUE(throws_error([&] { static_cast<void>(rt.acquire(copy.read())); }, {"never written"}));
  rt.submit([](MatrixView<int> m) { m(1, 2) = 7; }, copy.write());
  EXPECT_EQ((*rt.acquire(copy.read()))(1, 2), 7);
  EXPECT_EQ(copy.rows(), 2U);
  EXPECT_EQ(copy.cols(), 3U);
  EXPECT_EQ(buffer, std::vector<int>(10));
}

TEST_F(Handles, ReduceByMergesWholeViews) {
  std::array<int, 2> bounds{40, 45};
  const auto widen = [](std::span<int> into, std::span<const int> by) {
    into[0] = std::min(into[0], by[0]);
    into[1] = std::max(into[1], by[1]);
  };
  const auto x = rt.data(std::span(bounds));
  x.reduce_by([](std::span<int> none) { none[0] = 1000, none[1] = -1000; }, widen);
  for (int i = 10; i < 43; ++i)
    rt.submit([=](std::span<int> own) { widen(own, std::array{i, i}); }, x.reduce());
  rt.wait();
  EXPECT_EQ(bounds, (std::array{10, 45}));
}

}  // namespace
}  // namespace plait::test
