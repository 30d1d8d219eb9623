#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <plait/plait.hpp>

#include "support/checks.hpp"

namespace plait::test {
namespace {

class Waiting : public testing::Test {
 protected:
  int value = 0;
  Gate gate;
  Runtime rt{{.cpu_workers = 2}};
  Data<int> x = rt.data(value).named("counter");
};

TEST_F(Waiting, ASubmittedTaskStartsWithoutAnyFurtherCall) {
  std::atomic<int> runs = 0;
  for (int i = 1; i <= 200; ++i) {
    if (i % 50 == 0) linger();  // The workers go to sleep.
    rt.submit([&] { ++runs; });
    ASSERT_TRUE(eventually([&] { return runs == i; }));
  }
}

TEST_F(Waiting, ForManyReadersUnderAScopedReadIsNoDeadlock) {
  std::atomic<int> runs = 0;
  {
    const auto held = rt.acquire(x.read());
    for (int i = 0; i < 100; ++i) rt.submit([&](const int& /*unused*/) { ++runs; }, x.read());
    rt.wait();
    EXPECT_EQ(runs, 100);
    rt.submit(increment, x.update());
    linger();
    EXPECT_EQ(*held, 0);
  }
  EXPECT_EQ(*rt.acquire(x.read()), 1);
}

TEST_F(Waiting, AWholeCanGoWhileThisThreadHoldsAPart) {
  std::vector<int> values(4);
  {
    auto whole = rt.data(std::span(values));
    const auto parts = whole.split(2);
    const auto held = rt.acquire(parts[0].read());
    whole = {};
    rt.submit([](std::span<int> part) { linger(), part[0] = 5; }, parts[1].update());
  }
  EXPECT_EQ(values[2], 5);
}

TEST_F(Waiting, SubmitRunsNoTaskItself) {
  Runtime single({.cpu_workers = 1});
  for (int i = 0; i < 5000; ++i)
    single.submit([&, submitter = std::this_thread::get_id()] {
      ASSERT_NE(std::this_thread::get_id(), submitter);
      gate.pass();
    });
  gate.open();
}

TEST_F(Waiting, WaitingForOneTaskOrHandleIgnoresTheOthers) {
  rt.submit([&] { gate.pass(); });
  std::atomic<bool> done = false;
  rt.wait(rt.submit([&] {
    linger();
    done = true;
  }));
  EXPECT_TRUE(done);
  rt.submit(increment, x.update());
  EXPECT_EQ(*rt.acquire(x.read()), 1);
  gate.open();
}

TEST_F(Waiting, ScopedAccessHoldsUpConflictingTasks) {
  {
    const auto held = rt.acquire(x.update());
    rt.submit([](int& v) { v *= 2; }, x.update());
    linger();
    *held += 5;
  }
  EXPECT_EQ(*rt.acquire(x.read()), 10);
}

TEST_F(Waiting, UnderManyScopedReadsIsNoDeadlock) {
  const std::function<void(int)> hold = [&](int more) {
    const auto scoped = rt.acquire(x.read());
    if (more > 0) return hold(more - 1);
    rt.submit([](const int& /*value*/) { linger(); }, x.read());
    rt.wait();
  };
  hold(40);
  rt.submit(increment, x.update());
  rt.wait();
  EXPECT_EQ(value, 1);
}

TEST_F(Waiting, ScopedReadingLetsReadersThrough) {
  const auto held = rt.acquire(x.read());
  rt.wait(rt.submit([](const int& v) { EXPECT_EQ(v, 0); }, x.read()));
  EXPECT_EQ(*rt.acquire(x.read()), *held);
}

TEST_F(Waiting, ScopedWritingGivesOwnedDataItsFirstValue) {
  const auto y = rt.vector<int>(3);
  rt.acquire(y.write())->back() = 8;
  rt.submit([](std::span<const int> from, int& to) { to = from[2]; }, y.read(), x.write());
  rt.wait();
  EXPECT_EQ(value, 8);
}

TEST_F(Waiting, ScopedAccessThatHoldsUpNothingDoesNotDisturbWait) {
  const auto other = rt.variable(1);
  const auto held = rt.acquire(other.update());
  rt.submit(increment, x.update());
  rt.wait();
  EXPECT_EQ(value, 1);
}

TEST_F(Waiting, WaitOutlastsTheScopedAccessOfAnotherThread) {
  const std::jthread holder([&] {
    const auto held = rt.acquire(x.update());
    gate.open();
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    *held = 4;
  });
  gate.pass();
  rt.submit(increment, x.update());
  rt.wait();
  EXPECT_EQ(value, 5);
}

TEST_F(Waiting, AWaitThatCanNeverEndListsWhoWaitsForWhat) {
  {
    const auto held = rt.acquire(x.update());
    const Task stuck = rt.submit({.name = "stuck"}, increment, x.update());
    const Words words = {"task 'stuck'", "'counter'"};
    EXPECT_TRUE(throws_error([&] { rt.wait(); }, words));
    EXPECT_TRUE(throws_error([&] { rt.drain(); }, words));
    EXPECT_TRUE(throws_error([&] { rt.wait(stuck); }, words));
  }
  rt.wait();
  EXPECT_EQ(value, 1);
}

TEST_F(Waiting, ScopedAccessesMayEndInAnyOrder) {
  std::vector<Data<int>> all;
  std::vector<std::unique_ptr<Scoped<int, true>>> held;
  for (int i = 0; i < 6; ++i) {
    all.push_back(rt.variable(0).named("number " + std::to_string(i)));
    held.emplace_back(new Scoped<int, true>(rt.acquire(all.back().update())));
  }
  for (const std::size_t i : {1, 5, 0, 4, 2, 3}) {
    const Task stuck = rt.submit(increment, all[i].update());
    EXPECT_TRUE(throws_error([&] { rt.wait(stuck); }, {"number " + std::to_string(i)}));
    held[i].reset();
    rt.wait(stuck);
  }
}

TEST_F(Waiting, AcquiringWhatThisThreadHoldsIsAnError) {
  {
    const auto held = rt.acquire(x.read());
    EXPECT_TRUE(throws_error([&] { *rt.acquire(x.update()) = 9; }, {"'counter'"}));
  }
  rt.submit(increment, x.update());
  rt.wait();
  EXPECT_EQ(value, 1);
}

TEST_F(Waiting, TwoThreadsThatWaitForEachOtherGetAnError) {
  const std::vector handles{x, rt.variable(0)};
  Meeting both_hold(2);
  std::atomic<int> errors = 0;
  on_threads(2, [&](int i) {
    const auto held = rt.acquire(handles[i].update());
    EXPECT_TRUE(both_hold.attend());
    const Task task = rt.submit({.name = "crossing"}, increment, handles[1 - i].update());
    if (throws_error([&] { rt.wait(task); }, {"task 'crossing'"})) ++errors;
  });
  EXPECT_GE(errors, 1);
  rt.wait();
  EXPECT_EQ(value, 1);
}

TEST_F(Waiting, ABlockingCallInATaskThrowsAtOnce) {
  const Task finished = rt.submit([] {});
  rt.wait();
  rt.submit([&] {
    EXPECT_TRUE(throws_error([&] { rt.wait(); }, {"task"}));
    EXPECT_TRUE(throws_error([&] { rt.drain(); }, {"task"}));
    EXPECT_TRUE(throws_error([&] { rt.wait(finished); }, {"task"}));
    EXPECT_TRUE(throws_error([&] { *rt.acquire(x.update()) = 9; }, {"task"}));
    rt.submit(increment, x.update());
  });
  rt.wait();
  EXPECT_EQ(value, 1);
}

TEST_F(Waiting, ATaskMayWaitForAnotherRuntime) {
  rt.submit(
      [](int& v) {
        Runtime inner({.cpu_workers = 1});
        const auto y = inner.variable(6);
        inner.submit(increment, y.update());
        inner.wait();
        v = *inner.acquire(y.read());
      },
      x.write());
  rt.wait();
  EXPECT_EQ(value, 7);
}

}  // namespace
}  // namespace plait::test
