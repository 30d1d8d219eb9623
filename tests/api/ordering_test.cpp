#include <algorithm>
#include <atomic>
#include <numeric>
#include <vector>

#include <plait/plait.hpp>

#include "support/checks.hpp"

namespace plait::test {
namespace {

TEST(Ordering, TheIntroductoryExampleSumsItsVector) {
  std::vector<float> xs(1'000'000, 1.F);
  double total = 0;
  Runtime rt;
  auto x = rt.data(std::span(xs));
  const Data<double> sum = rt.data(total);
  sum.reduce_with(0.0, std::plus{});
  for (auto& part : x.split(64))
    rt.submit(
        [](std::span<const float> v, double& s) {
          for (const float f : v) s += f;
        },
        part.read(), sum.reduce());
  rt.wait();
  EXPECT_EQ(total, 1e6);
}

class Order : public testing::Test {
 protected:
  /// Submits two tasks on `x` that can finish only if they run at the same time.
  void expect_side_by_side(Mode first, Mode second) {
    Meeting meeting(2);
    for (const Mode mode : {first, second})
      rt.submit([&](int& /*value*/) { EXPECT_TRUE(meeting.attend()); }, x.access(mode));
    rt.wait();
  }

  int value = 0;
  Runtime rt{{.cpu_workers = 2}};
  Data<int> x = rt.data(value).reduce_with(0, std::plus{});
};

TEST_F(Order, ReadersRunSideBySide) { expect_side_by_side(Mode::read, Mode::read); }

TEST_F(Order, ReducersRunSideBySide) { expect_side_by_side(Mode::reduce, Mode::reduce); }

TEST_F(Order, ScratchWaitsForNobody) { expect_side_by_side(Mode::update, Mode::scratch); }

TEST_F(Order, NobodyWaitsForScratch) { expect_side_by_side(Mode::scratch, Mode::update); }

TEST_F(Order, TasksStillRunSideBySideAfterALongRunOfTinyOnes) {
  for (int i = 0; i < 50'000; ++i) rt.submit([](int& v) { ++v; }, x.update());
  expect_side_by_side(Mode::read, Mode::read);
  EXPECT_EQ(value, 50'000);
}

TEST_F(Order, WritersOfDifferentPartsRunSideBySide) {
  Meeting meeting(2);
  for (const auto& part : rt.vector<int>(8).split(2))
    rt.submit([&](std::span<int> /*part*/) { EXPECT_TRUE(meeting.attend()); }, part.write());
  rt.wait();
}

TEST_F(Order, AWriterWaitsForEveryEarlierReader) {
  std::atomic<int> readers = 0;
  rt.submit(
      [&](const int& /*value*/) {
        linger();
        ++readers;
      },
      x.read());
  for (int i = 1; i < 1000; ++i) rt.submit([&](const int& /*value*/) { ++readers; }, x.read());
  rt.submit([&](int& v) { v = readers; }, x.write());
  rt.wait();
  EXPECT_EQ(value, 1000);
}

TEST_F(Order, ACommuterOvertakesOneThatIsNotReady) {
  Gate gate;
  const Task slow = rt.submit([&] { gate.pass(); });
  rt.submit(
      {.after = {slow}}, [](int& v) { v = v * 10 + 1; }, x.commute());
  rt.submit(
      [&](int& v) {
        v = v * 10 + 2;
        gate.open();
      },
      x.commute());
  rt.wait();
  EXPECT_EQ(value, 21);
}

TEST_F(Order, CommutersOnSeveralHandlesExcludeEachOtherWithoutDeadlock) {
  const std::vector<Data<int>> forks{rt.variable(0), rt.variable(0), rt.variable(0)};
  const auto eat = [](int& left, int& right) {
    const int before = left;
    std::this_thread::yield();
    left = before + 1;
    ++right;
  };
  for (int i = 0; i < 300; ++i)
    rt.submit(eat, forks[i % 3].commute(), forks[(i + 1) % 3].commute());
  for (const auto& fork : forks) EXPECT_EQ(*rt.acquire(fork.read()), 200);
}

TEST_F(Order, AnExplicitDependencyOrdersTasksThatShareNoData) {
  int unregistered = 0;
  const Task first = rt.submit([&] {
    linger();
    unregistered = 7;
  });
  const Task join = rt.submit({.after = {first, first, Task()}}, no_kernel);
  rt.submit(
      {.after = {join}}, [&](int& v) { v = unregistered; }, x.write());
  rt.wait();
  EXPECT_EQ(value, 7);
}

TEST_F(Order, ATaskStaysUsableLongAfterItHasFinished) {
  const Task old = rt.submit([] {});
  for (int i = 0; i < 100'000; ++i) rt.submit(no_kernel);
  rt.wait();
  Gate gate;
  const Task blocker = rt.submit([&] { gate.pass(); });
  for (int i = 0; i < 1000; ++i) rt.submit({.after = {blocker}}, no_kernel);
  rt.wait(old);
  rt.wait(Task());
  rt.wait(rt.submit(
      {.after = {old}}, [](int& v) { v = 1; }, x.write()));
  gate.open();
  rt.wait();
  EXPECT_EQ(value, 1);
}

TEST_F(Order, ATaskWithoutAKernelOrdersItsHandles) {
  int unregistered = 0;
  const auto y = rt.variable(0);
  rt.submit(
      [&](int& /*value*/) {
        linger();
        unregistered = 7;
      },
      x.update());
  rt.submit(no_kernel, x.read(), y.update());
  rt.submit([&](int& v) { v = unregistered; }, y.write());
  EXPECT_EQ(*rt.acquire(y.read()), 7);
}

TEST(Ordering, ReadyTasksStartInOrderOfPriority) {
  Runtime rt({.cpu_workers = 1});
  Gate busy;
  Gate release;
  rt.submit([&] {
    busy.open();
    release.pass();
  });
  busy.pass();
  std::vector<int> order;
  for (const int priority : {0, -5, 3, 0, 100, -1, 2})
    rt.submit({.priority = priority}, [&order, priority] { order.push_back(priority); });
  release.open();
  rt.wait();
  EXPECT_EQ(order, (std::vector{100, 3, 2, 0, 0, -1, -5}));
}

TEST_F(Order, SeveralThreadsMaySubmitToOneHandle) {
  on_threads(4, [&](int thread) {
    const Mode mode =
        std::array{Mode::update, Mode::commute, Mode::reduce, Mode::update}.at(thread);
    for (int i = 0; i < 2000; ++i) rt.submit([](int& v) { ++v; }, x.access(mode));
  });
  rt.wait();
  EXPECT_EQ(value, 8000);
}

TEST_F(Order, WaitCoversTasksThatTasksSubmit) {
  std::function<void(int)> branch = [&](int depth) {
    if (depth == 0) {
      rt.submit([](int& v) { ++v; }, x.commute());
      return;
    }
    for (int i = 0; i < 2; ++i) rt.submit(std::ref(branch), depth - 1);
  };
  branch(10);
  rt.wait();
  EXPECT_EQ(value, 1024);
}

}  // namespace
}  // namespace plait::test
