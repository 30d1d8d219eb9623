#include <array>
#include <memory>
#include <optional>
#include <stdexcept>
#include <vector>

#include <plait/plait.hpp>

#include "property/random.hpp"
#include "support/checks.hpp"
#include "support/process.hpp"

namespace plait::test {
namespace {

void fill_slowly(std::span<int> elements) {
  linger();
  std::ranges::fill(elements, 1);
}

TEST(Lifetime, StartingAndStoppingAThousandTimesLeavesNothingBehind) {
  int value = 0;
  const auto cycle = [&](int times) {
    for (int i = 0; i < times; ++i) {
      Runtime rt({.cpu_workers = 1U + i % 3});
      if (i % 2 == 0) rt.submit(increment, rt.data(value).update());
    }
  };
  cycle(10);
  const auto threads = thread_count();
  const auto files = open_file_count();
  const auto heap = heap_bytes();
  cycle(1000);
  EXPECT_EQ(value, 505);
  EXPECT_TRUE(eventually([&] { return thread_count() <= threads; }));
  EXPECT_EQ(open_file_count(), files);
  EXPECT_LT(heap_bytes(), heap + 24'000);
}

TEST(Lifetime, TwoRuntimesWorkAtOnce) {
  Runtime first({.cpu_workers = 2});
  Runtime second({.cpu_workers = 2});
  Gate gate;
  first.submit([&] { gate.pass(); });
  const auto x = first.variable(0);
  const auto y = second.variable(0);
  for (int i = 0; i < 2000; ++i) {
    first.submit(
        [&](int& v) {
          ++v;
          second.submit(increment, y.update());
        },
        x.update());
    second.submit(increment, y.update());
  }
  EXPECT_EQ(*first.acquire(x.read()), 2000);
  second.wait();
  EXPECT_EQ(*second.acquire(y.read()), 4000);
  gate.open();
}

TEST(Lifetime, StoppingFinishesTheTasksAndAHandleMayOutliveTheRuntime) {
  std::vector<int> buffer(4);
  std::vector<Vector<int>> handles;
  {
    Runtime rt({.cpu_workers = 2});
    const auto x = rt.data(std::span(buffer)).reduce_with(0, std::plus{});
    handles = {x, x.split(2)[1], rt.vector<int>(4)};
    rt.submit(fill_slowly, handles[1].reduce());
    rt.submit(fill_slowly, handles[2].write());
  }
  EXPECT_EQ(buffer, (std::vector{0, 0, 1, 1}));
  buffer.assign(4, 7);
  Runtime next({.cpu_workers = 1});
  EXPECT_TRUE(throws_error([&] { next.submit(fill_slowly, handles[0].write()); }));
  handles.clear();
  EXPECT_EQ(buffer, std::vector<int>(4, 7));
}

TEST(Lifetime, ScopedAccessThatOutlivesTheRuntimeDoesNotHoldUpItsEnd) {
  int value = 0;
  std::optional<Runtime> rt(std::in_place, Config{.cpu_workers = 1});
  const auto x = rt->data(value);
  const auto held = rt->acquire(x.update());
  rt->submit(increment, x.update());
  rt.reset();
  EXPECT_EQ(value, 1);
}

class Dropping : public testing::Test {
 protected:
  Task hold_up(const Vector<int>& data) {
    return rt.submit(
        [&](std::span<int> elements) {
          gate.pass();
          std::ranges::fill(elements, 1);
        },
        data.write());
  }

  std::vector<int> buffer = std::vector<int>(4);
  Gate gate;
  Runtime rt{{.cpu_workers = 2}};
};

TEST_F(Dropping, TheLastCopyOfARegisteredHandleWaitsAndMerges) {
  rt.submit(fill_slowly, rt.data(std::span(buffer)).reduce_with(0, std::plus{}).reduce());
  EXPECT_EQ(buffer, std::vector<int>(4, 1));
}

TEST_F(Dropping, TheLastCopyOfARegisteredHandleWaitsForReadersToo) {
  std::atomic<bool> done = false;
  rt.submit(
      [&](std::span<const int> /*elements*/) {
        linger();
        done = true;
      },
      rt.data(std::span(buffer)).read());
  EXPECT_TRUE(done);
}

TEST_F(Dropping, TheLastPartThatOutlivesItsWholeWaits) {
  auto parts = rt.data(std::span(buffer)).split(2);
  hold_up(parts[1]);
  parts.pop_back();
  rt.submit(fill_slowly, parts[0].write());
  gate.open();
  parts.clear();
  EXPECT_EQ(buffer, std::vector<int>(4, 1));
}

TEST_F(Dropping, ACopyAPartOrOwnedDataDoesNotBlock) {
  const auto x = rt.data(std::span(buffer));
  hold_up(x.split(2)[0]);
  hold_up(Vector<int>(x));
  hold_up(rt.vector<int>(1000));
  gate.open();
  rt.wait();
  EXPECT_EQ(buffer, std::vector<int>(4, 1));
}

TEST_F(Dropping, TheLastCopyInsideATaskDoesNotBlock) {
  auto x = rt.data(std::span(buffer));
  hold_up(x);
  rt.submit([this, last = std::move(x)]() mutable {
    last = {};
    gate.open();
  });
  rt.wait();
  EXPECT_EQ(buffer, std::vector<int>(4, 1));
}

TEST_F(Dropping, ATaskMayCaptureTheLastCopyOfItsOwnHandle) {
  auto x = rt.data(std::span(buffer));
  const auto access = x.write();
  rt.submit([last = std::move(x)](std::span<int> elements) { fill_slowly(elements); }, access);
  rt.wait();
  EXPECT_EQ(buffer, std::vector<int>(4, 1));
}

TEST_F(Dropping, TemporariesKeepTheirValuesAndFailuresUntilTheirTasksEnd) {
  int sum = 0;
  const auto total = rt.data(sum);
  const auto pass_on = [&](int value) {
    const auto passing = rt.variable<int>();
    rt.submit([value](int& out) { out = value; }, passing.write());
    return rt.submit([](int in, int& out) { out += in; }, passing.read(), total.update());
  };
  rt.submit([&](int&) { gate.pass(); }, total.update());
  rt.submit([](int&) { throw std::runtime_error("lost"); }, rt.variable<int>().write());
  for (int i = 0; i < 200; ++i) pass_on(i);
  gate.open();
  for (int i = 200; i < 400; ++i) rt.wait(pass_on(i));
  EXPECT_TRUE(throws_task_error([&] { rt.wait(); }, {"lost"}));
  EXPECT_EQ(sum, 399 * 200);
}

TEST_F(Dropping, TemporariesAreFreedByLaterDropsAndByAWait) {
  constexpr std::size_t bytes = 50'000;
  const auto drop_many = [&] {
    for (int i = 0; i < 300; ++i) {
      rt.pause();
      const Task task = rt.submit([](std::span<char>) {}, rt.vector<char>(bytes).write());
      rt.resume();
      rt.wait(task);
    }
  };
  const auto heap = heap_bytes();
  drop_many();
  EXPECT_LT(heap_bytes(), heap + 60 * bytes);
  rt.wait();
  EXPECT_LT(heap_bytes(), heap + 20 * bytes);
}

TEST(Lifetime, MemoryIsRefusedExactlyWhileItOverlapsAHandle) {
  Runtime rt({.cpu_workers = 1});
  std::array<int, 41> memory{};
  std::array<Vector<int>, 42> pairs;
  Random random(1);
  for (std::size_t step = 0, at = 1; step < 2000; ++step) {
    at = 1 + (at + random.among<std::size_t>({0, 1, 37, 38, 39, random.below(40)})) % 40;
    const auto enrol = [&] { pairs[at] = rt.data(std::span(&memory[at - 1], 2)); };
    if (pairs[at])
      pairs[at] = {};
    else if (pairs[at - 1] || pairs[at + 1])
      ASSERT_TRUE(throws_error(enrol, {"overlap"}));
    else
      enrol();
  }
}

TEST_F(Dropping, OwnedDataIsDestroyedAfterItsLastTask) {
  const auto token = std::make_shared<int>(3);
  rt.submit(
      [&](const std::shared_ptr<int>& copy) {
        gate.pass();
        EXPECT_EQ(*copy, 3);
      },
      rt.variable(token).read());
  gate.open();
  rt.wait();
  EXPECT_EQ(token.use_count(), 1);
}

}  // namespace
}  // namespace plait::test
