// Tasks that are tied to workers, pauses, and what a layer above uses: gates and attendants.
#include <atomic>
#include <vector>

#include <plait/plait.hpp>

#include "runtime/core.hpp"
#include "runtime/gate.hpp"
#include "support/checks.hpp"

namespace plait::test {
namespace {

TEST(Workers, RunOnlyTheTasksOfTheirPlace) {
  Runtime rt({.cpu_workers = 4});
  int a = 0;
  auto x = rt.data(a);
  std::atomic<int> strays = 0;
  for (unsigned i = 0; i < 2000; ++i) {
    const unsigned first = i % 4;
    const unsigned second = i / 4 % 4;
    const auto check = [&, first, second] {
      const auto here = static_cast<unsigned>(rt.this_worker());
      if (here != first && here != second) ++strays;
    };
    rt.submit({.on = rt.workers({first, second})}, check);
    rt.submit(
        {.on = rt.workers({first, second})}, [check](int&) { check(); }, x.update());
    // Runs of tiny tasks make one worker go on alone.
    for (unsigned k = 0; k < (i % 100 == 0 ? 500 : 1); ++k) rt.submit(increment, x.update());
  }
  rt.wait();
  EXPECT_EQ(strays, 0);
  EXPECT_EQ(a, 20 * 500 + 1980);
  EXPECT_EQ(rt.this_worker(), -1);
}

TEST(Workers, WakeForTheirOwnTasks) {
  Runtime rt({.cpu_workers = 3});
  for (int round = 0; round < 3; ++round) {
    linger();
    Meeting meeting(3);
    for (unsigned i = 0; i < 3; ++i)
      rt.submit({.on = rt.workers({i})}, [&] { EXPECT_TRUE(meeting.attend()); });
    rt.wait();
  }
}

TEST(Workers, AreCheckedAtSubmission) {
  Runtime rt({.cpu_workers = 2});
  Runtime other({.cpu_workers = 1});
  const auto nothing = [] {};
  EXPECT_TRUE(throws_error([&] { static_cast<void>(rt.workers({2})); }, {"below 2"}));
  EXPECT_TRUE(throws_error([&] { static_cast<void>(rt.workers({})); }, {"at least one"}));
  EXPECT_TRUE(
      throws_error([&] { rt.submit({.on = other.workers({0})}, nothing); }, {"another runtime"}));
  const auto body = [&] { rt.submit({.on = rt.workers({0})}, nothing); };
  EXPECT_TRUE(throws_error([&] { static_cast<void>(rt.record(body)); }, {"tied to workers"}));
}

TEST(Pause, HoldsTasksBackAndThenStartsThemByPriority) {
  Runtime rt({.cpu_workers = 1});
  int a = 5;
  auto x = rt.data(a);
  std::vector<int> order;
  rt.pause();
  rt.pause();
  for (const int priority : {1, 3, 2})
    rt.submit({.priority = priority}, [&order, priority] { order.push_back(priority); });
  rt.submit([&] { order.push_back(0); });
  rt.resume();
  EXPECT_EQ(*rt.acquire(x.read()), 5);
  linger();
  EXPECT_TRUE(order.empty());
  rt.resume();
  rt.wait();
  ASSERT_EQ(order.size(), 4U);
  std::erase(order, 0);
  EXPECT_EQ(order, (std::vector{3, 2, 1}));
  EXPECT_TRUE(throws_error([&] { rt.resume(); }, {"no pause()"}));
}

TEST(Pause, EndsWithTheRuntime) {
  bool ran = false;
  {
    Runtime rt({.cpu_workers = 1});
    rt.pause();
    rt.submit([&] { ran = true; });
  }
  EXPECT_TRUE(ran);
}

TEST(Gates, HoldUpOnlyTheTasksThatNameThem) {
  Runtime rt({.cpu_workers = 2});
  const detail::Gate gate(detail::core_of(rt));
  rt.wait();
  std::atomic<bool> ran = false;
  rt.submit({.after = {gate.task()}}, [&] { ran = true; });
  rt.wait(rt.submit([] {}));
  EXPECT_FALSE(ran);
  gate.open();
  rt.wait();
  EXPECT_TRUE(ran);
}

struct Keeper final : detail::Attendant {
  bool may_end(detail::TaskNode& task) override {
    kept = &task;
    return false;
  }
  void after_end() override {
    saw_successor = eventually([this] { return successor_ran.load(); });
  }

  std::atomic<detail::TaskNode*> kept = nullptr;
  std::atomic<bool> successor_ran = false;
  bool saw_successor = false;
};

TEST(Attendants, KeepATaskUnfinishedAndActAfterItsSuccessorsAreReleased) {
  Runtime rt({.cpu_workers = 2});
  detail::TaskType type = detail::task_type_of<Keeper*>(
      [](void*, void* const*) { detail::Executor::running().flags |= detail::attended; });
  type.attendant = [](void* closure) -> detail::Attendant& {
    return **static_cast<Keeper**>(closure);
  };
  Keeper keeper;
  Keeper* closure = &keeper;
  const Task task = detail::submit(rt, {&type, &closure, {}});
  rt.submit({.after = {task}}, [&] { keeper.successor_ran = true; });
  ASSERT_TRUE(eventually([&] { return keeper.kept != nullptr; }));
  linger();
  EXPECT_FALSE(keeper.successor_ran);
  detail::core_of(rt).executor.dismiss(*keeper.kept);
  rt.wait();
  EXPECT_TRUE(keeper.saw_successor);
}

}  // namespace
}  // namespace plait::test
