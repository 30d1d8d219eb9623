#include <algorithm>
#include <atomic>
#include <chrono>
#include <ctime>
#include <vector>

#include <plait/plait.hpp>

#include "base/give_way.hpp"
#include "sched/waiter_yields.hpp"
#include "support/checks.hpp"
#include "support/process.hpp"
#include "support/testbed.hpp"

namespace plait::test {
namespace {

using std::chrono::milliseconds;

constexpr int pending_limit = 512;

/// The share of one core that the process uses while this thread does `action`.
double load_during(const std::function<void()>& action) {
  const auto start = std::chrono::steady_clock::now();
  const std::clock_t cpu_start = std::clock();
  action();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  return static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC / elapsed.count();
}

void nap() { std::this_thread::sleep_for(milliseconds(300)); }

constexpr double near_zero = 0.05;

TEST(Idleness, AnIdleRuntimeUsesNoCpu) {
  Runtime rt({.cpu_workers = 4});
  for (int i = 0; i < 20'000; ++i) rt.submit([] {});
  rt.wait();
  linger();
  EXPECT_LT(load_during(nap), near_zero);
}

TEST(Idleness, WaitingForASleepingTaskUsesNoCpu) {
  Runtime rt({.cpu_workers = 4});
  EXPECT_LT(load_during([&] {
              rt.submit(nap);
              rt.wait();
            }),
            near_zero);
}

TEST(Idleness, ARuntimeWithAnIdleDeviceUsesNoCpu) {
  Testbed testbed(Hardware::one_sim);
  testbed.fill(testbed.device(), testbed.runtime().variable<Word>(), 1);
  testbed.runtime().wait();
  linger();
  EXPECT_LT(load_during(nap), near_zero);
}

TEST(Yields, WentElsewhereOnlyIfTheProcessUsedTooLittleTimeToHaveFilledThem) {
  detail::YieldMeter meter;
  EXPECT_FALSE(meter.went_elsewhere(milliseconds(4), milliseconds(100)));
  EXPECT_FALSE(meter.went_elsewhere(milliseconds(4), milliseconds(104)));
  EXPECT_TRUE(meter.went_elsewhere(milliseconds(4), milliseconds(105)));
  EXPECT_FALSE(meter.went_elsewhere(milliseconds(4), milliseconds(200)));
}

TEST(Yields, OfAWaiterStopForSomeWaitsOnlyIfItWentOnLongAfterTheNews) {
  const auto sleeps_after = [](int news_ms, int start_ms, int end_ms) {
    const auto at = [](int ms) { return detail::Clock::time_point(milliseconds(ms)); };
    detail::WaiterYields yields;
    yields.note_news(at(news_ms));
    yields.note_spin(at(start_ms), at(end_ms));
    int sleeps = 0;
    while (!yields.wait_may_yield()) ++sleeps;
    return sleeps;
  };
  EXPECT_EQ(sleeps_after(11, 10, 14), 60);
  EXPECT_EQ(sleeps_after(11, 10, 5000), 100);
  EXPECT_EQ(sleeps_after(14, 10, 14), 0) << "the wait itself was long";
  EXPECT_EQ(sleeps_after(9, 10, 14), 0) << "the news was for an earlier wait";
}

/// The largest backlog while so many tasks in a place submit, and perhaps the program too.
int backlog_with(int tasks, Place place, bool with_program) {
  Runtime rt({.cpu_workers = 4, .max_pending = pending_limit});
  std::atomic<int> unfinished = 0;
  std::vector<int> peaks(tasks + 1);
  const auto produce = [&](int producer) {
    for (int i = 0; i < 6000; ++i) {
      peaks[producer] = std::max(peaks[producer], ++unfinished);
      rt.submit([&] {
        std::this_thread::sleep_for(std::chrono::microseconds(10));
        --unfinished;
      });
    }
  };
  for (int i = 0; i < tasks; ++i) rt.submit({.on = place}, produce, i);
  if (with_program) produce(tasks);
  rt.wait();
  return std::ranges::max(peaks);
}

// A stall of the machine looks like tasks that wait for the submitter, and admits one more lot.
// For a task that submits, a stall of 2 ms is enough.

TEST(Throttling, KeepsTheBacklogNearMaxPending) {
  EXPECT_LE(backlog_with(0, cpu, true), 3 * pending_limit);
}

TEST(Throttling, HoldsBackSeveralProducers) {
  const auto is_bounded = [](int tasks, Place place, bool with_program) {
    for (int attempt = 0; attempt < 10; ++attempt)
      if (backlog_with(tasks, place, with_program) <= 8 * pending_limit) return true;
    return false;
  };
  EXPECT_TRUE(is_bounded(2, cpu, true));
  EXPECT_TRUE(is_bounded(3, io, false));
}

/// By how much the heap grows at most while `submit_one` is called `count` times.
std::size_t heap_growth(int count, const std::function<void()>& submit_one) {
  const std::size_t before = heap_bytes();
  std::size_t peak = before;
  for (int i = 0; i < count; ++i) {
    submit_one();
    if (i % 4096 == 0) peak = std::max(peak, heap_bytes());
  }
  return peak - before;
}

TEST(Throttling, KeepsMemoryFlatByDefault) {
  if (heap_bytes() == 0) GTEST_SKIP() << "a sanitizer has replaced the allocator";
  Runtime rt({.cpu_workers = 1});
  const auto input = rt.variable(1);
  const auto slow = [ballast = std::array<int, 50>()](const int& /*input*/) {
    for (volatile int i = ballast[0]; i < 1000;) i = i + 1;
  };
  EXPECT_LT(heap_growth(400'000, [&] { rt.submit(slow, input.read()); }), 50'000'000U);
}

TEST(Throttling, KeepsMemoryFlatWhileHandlesComeAndGo) {
  if (heap_bytes() == 0) GTEST_SKIP() << "a sanitizer has replaced the allocator";
  Runtime rt({.cpu_workers = 2, .max_pending = 1024});
  EXPECT_LT(heap_growth(100'000, [&] { rt.variable(1); }), 8'000'000U);
}

TEST(Throttling, KeepsMemoryFlatWhileCutsComeAndGoBesideKeptOnes) {
  if (heap_bytes() == 0) GTEST_SKIP() << "a sanitizer has replaced the allocator";
  Runtime rt({.cpu_workers = 2, .max_pending = 1024});
  const auto x = rt.vector<int>(101'000);
  std::size_t next = 0;
  const auto window = [&] { return x.partition({x.view().subspan(next++, 1)})[0]; };
  std::vector<Vector<int>> kept(1000);
  std::ranges::generate(kept, window);
  const auto fill = [](std::span<int> one) { one[0] = 1; };
  EXPECT_LT(heap_growth(100'000, [&] { rt.submit(fill, window().write()); }), 8'000'000U);
}

TEST(Throttling, AdmitsTheSubmissionThatTasksWaitFor) {
  Runtime rt({.cpu_workers = 2, .max_pending = 256});
  Gate gate;
  const auto x = rt.variable(0);
  for (int i = 0; i < 700; ++i)
    rt.submit(
        [&](int& v) {
          gate.pass();
          ++v;
        },
        x.update());
  rt.submit([&] { gate.open(); });
  EXPECT_EQ(*rt.acquire(x.read()), 700);
}

TEST(Throttling, LetsARecursionGrowBeyondTheLimit) {
  Runtime rt({.cpu_workers = 4, .max_pending = 128});
  std::atomic<int> leaves = 0;
  const std::function<void(int)> branch = [&](int depth) {
    if (depth == 0) ++leaves;
    for (int i = 0; i < (depth == 0 ? 0 : depth == 1 ? 500 : 2); ++i)
      rt.submit([&, depth] { branch(depth - 1); });
  };
  branch(8);
  rt.wait();
  EXPECT_EQ(leaves, 128 * 500);
}

class Throttled : public testing::Test {
 protected:
  void submit_many() {
    for (int i = 0; i < 3000; ++i) rt.submit([](int& v) { ++v; }, x.update());
  }

  int value = 0;
  Runtime rt{{.cpu_workers = 1, .max_pending = 1}};
  Data<int> x = rt.data(value);
};

TEST_F(Throttled, TheOnlyWorkerMaySubmitBeyondTheLimit) {
  rt.submit([&] { submit_many(); });
  rt.wait();
  EXPECT_EQ(value, 3000);
}

TEST_F(Throttled, TheHolderOfScopedAccessMaySubmitBeyondTheLimit) {
  {
    const auto held = rt.acquire(x.update());
    submit_many();
  }
  rt.wait();
  EXPECT_EQ(value, 3000);
}

}  // namespace
}  // namespace plait::test
