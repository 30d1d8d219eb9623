#include <memory>
#include <optional>
#include <vector>

#include <plait/plait.hpp>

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
