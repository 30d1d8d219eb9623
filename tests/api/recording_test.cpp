#include <atomic>
#include <chrono>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <plait/plait.hpp>

#include "support/checks.hpp"

namespace plait::test {
namespace {

using std::chrono::microseconds;

void add(const int& from, int& to) { to += from; }

void spend(microseconds time) {
  const auto end = std::chrono::steady_clock::now() + time;
  while (std::chrono::steady_clock::now() < end) continue;
}

class Recordings : public testing::Test {
 protected:
  Recording increments_x() {
    return rt.record([&] { rt.submit(increment, x.update()); });
  }
  void launch(const Recording& recording, int times) {
    for (int i = 0; i < times; ++i) rt.launch(recording);
  }

  /// Runs a stencil over a ring, in which any missing edge changes the result.
  void check_stencil(std::size_t width, std::size_t steps, microseconds time, int launches) {
    const auto blend = [](const unsigned& left, const unsigned& right, unsigned& self,
                          microseconds duration) {
      const unsigned result = self * 31 + left * 7 + right + 1;
      if (duration.count() != 0) spend(duration);
      self = result;
    };
    const auto sweep = [&](const auto& apply) {
      for (std::size_t step = 0; step < steps; ++step)
        for (std::size_t i = step % 2; i < width; i += 2)
          apply((i + width - 1) % width, (i + 1) % width, i);
    };
    std::vector<unsigned> actual(width);
    std::vector<unsigned> expected(width);
    std::vector<Data<unsigned>> cells;
    cells.reserve(width);
    for (unsigned& cell : actual) cells.push_back(rt.data(cell));
    const Recording body = rt.record([&] {
      sweep([&](auto left, auto right, auto self) {
        rt.submit(blend, cells[left].read(), cells[right].read(), cells[self].update(), time);
      });
    });
    for (int i = 0; i < launches; ++i) {
      rt.launch(body);
      if (i % 5 == 1) rt.drain();
      sweep([&](auto left, auto right, auto self) {
        blend(expected[left], expected[right], expected[self], {});
      });
    }
    rt.wait();
    EXPECT_EQ(actual, expected);
  }

  int a = 0;
  int b = 0;
  Runtime rt{{.cpu_workers = 3}};
  Data<int> x = rt.data(a).named("x").reduce_with(0, std::plus{});
  Data<int> y = rt.data(b);
};

TEST_F(Recordings, RecordingRunsNothingAndEachLaunchRunsTheBodyOnce) {
  const Recording body = increments_x();
  rt.wait();
  EXPECT_EQ(a, 0);
  launch(body, 5000);
  rt.wait();
  EXPECT_EQ(a, 5000);
}

TEST_F(Recordings, ThousandsOfTinyTasksKeepTheirOrder) { check_stencil(64, 128, {}, 40); }
TEST_F(Recordings, ShortTasksKeepTheirOrder) { check_stencil(16, 16, microseconds(20), 20); }
TEST_F(Recordings, LongTasksKeepTheirOrder) { check_stencil(8, 3, microseconds(1000), 9); }

TEST_F(Recordings, AnEmptyBodyCanBeLaunched) {
  EXPECT_NO_THROW(rt.wait(rt.launch(rt.record([] {}))));
}

TEST_F(Recordings, ALaunchSeesOrdinaryTasksAndChangesToTheBuffer) {
  const Recording body = rt.record([&] { rt.submit(add, x.read(), y.update()); });
  for (int round = 1; round <= 4; ++round) {
    a = 10 * round;
    rt.launch(body);
    rt.submit(increment, x.update());
    rt.launch(body);
    rt.wait();
  }
  EXPECT_EQ(b, 204);
}

TEST_F(Recordings, TheBodyMayReadItsOwnReduction) {
  const Recording body = rt.record([&] {
    for (int i = 0; i < 5; ++i) rt.submit(increment, x.reduce());
    rt.submit(add, x.read(), y.update());
    rt.submit([](std::size_t /*i*/, int& sum) { ++sum; }, range(1000), x.reduce());
  });
  launch(body, 3);
  rt.wait();
  EXPECT_EQ(a, 3015);
  EXPECT_EQ(b, 5 + 1010 + 2015);
}

TEST_F(Recordings, TheBodyMayMakeAndCutHandles) {
  const Recording body = rt.record([&] {
    const auto local = rt.vector<int>(6);
    const auto one = rt.variable(1);
    for (const auto& part : local.split(3))
      rt.submit([](const int& value, std::span<int> two) { two[0] = two[1] = value; }, one.read(),
                part.write());
    rt.submit([](std::size_t i, std::span<const int> all, int& sum) { sum += all[i]; }, range(6),
              local.read(), x.reduce());
  });
  launch(body, 4);
  EXPECT_EQ(*rt.acquire(x.read()), 24);
}

TEST_F(Recordings, AfterOrdersTasksOfTheBodyAndTheLaunchEndsWithTheLast) {
  std::string order;
  const auto append = [&](char letter) {
    spend(microseconds('d' - letter) * 200);
    order += letter;
  };
  const Recording body = rt.record([&] {
    const Task first = rt.submit(append, 'a');
    const Task join = rt.submit({.after = {rt.submit({.after = {first}}, append, 'b')}}, no_kernel);
    rt.submit({.after = {join}, .on = io}, append, 'c');
  });
  for (int i = 0; i < 6; ++i) {
    rt.wait(rt.submit({.after = {rt.launch(body)}}, append, 'd'));
    EXPECT_EQ(std::exchange(order, ""), "abcd");
  }
}

TEST_F(Recordings, HooksRunInEveryLaunch) {
  std::vector<int> seen;
  const auto note = [&] { seen.push_back(a); };
  const Recording body =
      rt.record([&] { rt.submit({.prologue = note, .epilogue = note}, increment, x.update()); });
  for (int i = 0; i < 3; ++i) rt.wait(rt.launch(body));
  EXPECT_EQ(seen, (std::vector{0, 1, 1, 2, 2, 3}));
}

TEST_F(Recordings, ABlockedIoTaskOfTheBodyTakesNoWorker) {
  Runtime lone({.cpu_workers = 1});
  Meeting meeting(2);
  const auto attend = [&] { EXPECT_TRUE(meeting.attend()); };
  lone.launch(lone.record([&] { lone.submit({.on = io}, attend); }));
  linger();
  lone.submit(attend);
  lone.wait();
}

TEST_F(Recordings, OneMayBeDroppedWhileItsLaunchesArePending) {
  Gate gate;
  const auto capture = std::make_shared<int>(2);
  rt.submit([&](int& /*value*/) { gate.pass(); }, x.update());
  launch(rt.record([&] { rt.submit([capture](int& v) { v += *capture; }, x.update()); }), 5);
  gate.open();
  rt.wait();
  EXPECT_EQ(a, 10);
  EXPECT_EQ(capture.use_count(), 1);
}

TEST_F(Recordings, DroppingTheLastHandleAfterTheRecordingWaitsForTheLaunches) {
  launch(rt.record([&] { rt.submit([](int& v) { linger(), ++v; }, x.update()); }), 2);
  x = {};
  EXPECT_EQ(a, 2);
}

TEST_F(Recordings, OneMayOutliveItsRuntime) {
  int value = 0;
  const auto capture = std::make_shared<int>(1);
  Recording survivor;
  {
    Runtime brief({.cpu_workers = 2});
    const auto data = brief.data(value);
    survivor = brief.record([&] { brief.submit([capture](int& v) { ++v; }, data.update()); });
    for (int i = 0; i < 3; ++i) brief.launch(survivor);
  }
  EXPECT_EQ(value, 3);
  EXPECT_TRUE(throws_error([&] { rt.launch(survivor); }, {"runtime"}));
  survivor = {};
  EXPECT_EQ(capture.use_count(), 1);
}

TEST_F(Recordings, OtherThreadsAndRuntimesWorkOnWhileOneThreadRecords) {
  Runtime other({.cpu_workers = 1});
  const Recording body = rt.record([&] {
    rt.submit(increment, x.update());
    on_threads(1, [&](int /*thread*/) {
      rt.submit(increment, y.update());
      rt.wait();
    });
    EXPECT_EQ(b, 1);
    EXPECT_EQ(*other.acquire(other.variable(7).read()), 7);
  });
  launch(body, 2);
  rt.wait();
  EXPECT_EQ(a, 2);
  EXPECT_EQ(b, 1);
}

TEST_F(Recordings, SeveralThreadsMayLaunchOne) {
  const Recording body = increments_x();
  on_threads(3, [&](int /*thread*/) { launch(body, 200); });
  rt.wait();
  EXPECT_EQ(a, 600);
}

TEST_F(Recordings, ABodyThatThrowsLeavesNothingBehind) {
  const auto fresh = rt.variable<int>();
  const auto body = [&] {
    rt.submit(increment, x.update());
    rt.submit([](int& v) { v = 1; }, fresh.write());
    throw std::domain_error("second thoughts");
  };
  EXPECT_THROW(static_cast<void>(rt.record(body)), std::domain_error);
  EXPECT_TRUE(throws_error([&] { rt.submit(increment, fresh.update()); }, {"never written"}));
  rt.submit(increment, x.update());
  rt.wait();
  EXPECT_EQ(a, 1);
}

TEST_F(Recordings, TheBodyCanOnlySubmit) {
  const Recording earlier = increments_x();
  const Task task = rt.submit(no_kernel);
  const Group group = rt.group();
  const std::function<void()> calls[] = {[&] { rt.wait(); },
                                         [&] { rt.drain(); },
                                         [&] { rt.wait(task); },
                                         [&] { static_cast<void>(rt.acquire(x.read())); },
                                         [&] { x.invalidate(); },
                                         [&] { x.prefetch(cpu); },
                                         [&] { rt.cancel(task); },
                                         [&] { rt.cancel(group); },
                                         [&] { rt.launch(earlier); },
                                         [&] { increments_x(); },
                                         [&] { rt.submit({.after = {task}}, no_kernel); }};
  const Recording body = rt.record([&] {
    for (const auto& call : calls) EXPECT_TRUE(throws_error(call, {"record"})) << &call - calls;
    rt.submit(increment, x.update());
  });
  rt.wait(rt.launch(body));
  EXPECT_EQ(a, 1);
}

TEST_F(Recordings, ARecordedTaskMeansNothingOutsideItsBody) {
  Task inside;
  const Recording body = rt.record([&] { inside = rt.submit(increment, x.update()); });
  rt.launch(body);
  const auto follow = [&] { rt.submit({.after = {inside}}, no_kernel); };
  EXPECT_TRUE(throws_error([&] { rt.wait(inside); }, {"record"}));
  EXPECT_TRUE(throws_error([&] { rt.cancel(inside); }, {"record"}));
  EXPECT_TRUE(throws_error(follow, {"record"}));
  const auto other_body = [&] {
    rt.submit(no_kernel);
    follow();
  };
  EXPECT_TRUE(throws_error([&] { static_cast<void>(rt.record(other_body)); }, {"record"}));
}

TEST_F(Recordings, AnEmptyOneAndOneOfAnotherRuntimeAreRefused) {
  EXPECT_TRUE(throws_error([&] { rt.launch({}); }, {"empty"}));
  EXPECT_TRUE(
      throws_error([&] { Runtime({.cpu_workers = 1}).launch(increments_x()); }, {"runtime"}));
}

TEST_F(Recordings, ALaunchThatWouldReadInvalidDataIsRefused) {
  const Recording body = increments_x();
  launch(body, 3);
  x.invalidate();
  EXPECT_TRUE(throws_error([&] { rt.launch(body); }, {"'x'", "invalidated"}));
  *rt.acquire(x.write()) = 10;
  rt.launch(body);
  EXPECT_EQ(*rt.acquire(x.read()), 11);
}

TEST_F(Recordings, ATaskThatThrowsFailsItsSegmentAndIsNamed) {
  std::atomic<bool> broken = false;
  const auto fickle = [&](int& value) {
    if (broken) throw std::domain_error("out of cheese");
    ++value;
  };
  int c = 0;
  const auto z = rt.data(c);
  const Recording body = rt.record([&] {
    rt.submit({.name = "neighbour"}, increment, y.update());
    rt.submit({.name = "fickle"}, fickle, x.update());
    rt.submit({.on = io}, increment, z.update());
  });
  for (int round = 1; round <= 3; ++round) {
    broken = true;
    const Task failed = rt.launch(body);
    EXPECT_TRUE(throws_task_error([&] { rt.wait(failed); }));
    for (const auto& output : {x, y})
      EXPECT_TRUE(throws_task_error([&] { static_cast<void>(rt.acquire(output.read())); }));
    EXPECT_TRUE(throws_task_error([&] { rt.wait(); }, {"task 'fickle'", "out of cheese"}));
    broken = false;
    rt.launch(body);
    rt.wait();
    EXPECT_EQ(a, round);
    EXPECT_EQ(c, 2 * round);
  }
}

TEST_F(Recordings, ALaunchThatNeedsFailedDataIsSkipped) {
  const Recording body = rt.record([&] { rt.submit(add, x.read(), y.update()); });
  a = 1;
  rt.submit(
      {.name = "source"}, [](int& /*value*/) { throw 1; }, x.update());
  launch(body, 3);
  EXPECT_TRUE(throws_task_error([&] { rt.wait(); }, {"task 'source'"}));
  EXPECT_EQ(b, 0);
}

TEST_F(Recordings, KeepTheValueOfAVariableMadeInTheBody) {
  std::vector<std::size_t> sizes;
  const Recording recording = rt.record([&] {
    rt.submit([&](const std::vector<int>& list) { sizes.push_back(list.size()); },
              rt.variable(std::vector{1, 2, 3}).read());
  });
  launch(recording, 2);
  rt.wait();
  EXPECT_EQ(sizes, (std::vector<std::size_t>{3, 3}));
}

TEST_F(Recordings, CannotChangeAReductionThatTheyHaveUsed) {
  const auto body = [&] {
    rt.submit(increment, x.reduce_with(0, std::plus{}).reduce());
    x.reduce_with(1, std::multiplies{});
  };
  EXPECT_TRUE(throws_error([&] { static_cast<void>(rt.record(body)); }, {"reduction"}));
}

}  // namespace
}  // namespace plait::test
