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

TEST(Throttling, KeepsTheBacklogNearMaxPending) {
  constexpr int limit = 512;
  Runtime rt({.cpu_workers = 2, .max_pending = limit});
  std::atomic<int> finished = 0;
  int backlog = 0;
  for (int submitted = 1; submitted <= 4000; ++submitted) {
    rt.submit([&] {
      std::this_thread::sleep_for(std::chrono::microseconds(10));
      ++finished;
    });
    backlog = std::max(backlog, submitted - finished);
  }
  rt.wait();
  // A stall of the machine looks like tasks that wait for the submitter, and admits one more lot.
  EXPECT_LE(backlog, 3 * limit);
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
