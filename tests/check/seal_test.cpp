// What PLAIT_CHECK says when the program itself changes registered memory between tasks.
#include <array>
#include <vector>

#include "check/checked.hpp"
#include "support/testbed.hpp"

namespace plait::test {
namespace {

class Sealed : public Checked {
 protected:
  Task add(Mode mode = Mode::update) { return rt.submit(increment, sum.access(mode)); }
  int value() { return *rt.acquire(sum.read()); }
  testing::AssertionResult is_reported(std::string_view name = "'sum'") {
    return throws_task_error([&] { rt.wait(); },
                             {"PLAIT_CHECK: the program has changed", name, "acquire()"});
  }

  int total = 0;
  std::array<int, 4> numbers{};
  Data<int> sum = rt.data(total).named("sum");
  Vector<int> row = rt.data(std::span(numbers)).named("row");
};

void increment_all(std::span<int> values) {
  for (int& value : values) ++value;
}

TEST_F(Sealed, ReportsASumThatIsZeroedBetweenRounds) {
  sum.reduce_with(0, std::plus{});
  add(Mode::reduce);
  EXPECT_EQ(value(), 1);
  total = 0;
  add(Mode::reduce);
  EXPECT_TRUE(throws_task_error([&] { value(); }, {"PLAIT_CHECK", "invalidate()"}));
  EXPECT_TRUE(is_reported());

  total = 5;
  add();
  EXPECT_EQ(value(), 6);
}

TEST_F(Sealed, ReportsAChangeAfterEachWayToWaitThatKeepsTheMemory) {
  const std::function<void(Task)> ways[] = {[&](Task) { rt.drain(); },
                                            [&](Task task) { rt.wait(task); },
                                            [&](Task) { ++*rt.acquire(sum.update()); }};
  for (const auto& wait : ways) {
    wait(add());
    ++total;
    rt.submit(no_kernel, sum.read());
    EXPECT_TRUE(is_reported());
  }
}

TEST_F(Sealed, ReportsAChangeOfAnInputAfterItsResultWasAcquired) {
  const auto copy = [](std::span<const int> from, int& to) { to = from[0]; };
  rt.submit(copy, row.read(), sum.write());
  numbers[0] = value() + 1;
  rt.submit(copy, row.read(), sum.write());
  EXPECT_TRUE(is_reported("'row'"));
}

TEST_F(Sealed, ReportsAChangeAcrossCuts) {
  const auto parts = row.split(2);
  for (const bool of_part : {false, true}) {
    for (const auto& part : parts) rt.submit(increment_all, part.update());
    EXPECT_EQ(rt.acquire((of_part ? parts[1] : row).read())->back(), numbers.back());
    ++numbers.back();
    rt.submit(increment_all, (of_part ? row : parts[0]).update());
    EXPECT_TRUE(is_reported(of_part ? "part 1 of 'row'" : "changed 'row'"));
  }
}

TEST_F(Sealed, AllowsChangesBeforeTheFirstTaskAfterWaitAndBeforeADrop) {
  EXPECT_EQ(value(), 0);
  rt.drain();
  total = 10;
  add();
  EXPECT_EQ(value(), 11);
  rt.wait();
  total = 20;
  add();
  EXPECT_EQ(value(), 21);

  const auto parts = row.split(2);
  rt.submit(increment_all, parts[0].update());
  rt.drain();
  numbers.back() = 7;
  rt.submit(increment_all, parts[1].update());

  sum.reduce_with(0, std::plus{});
  add(Mode::reduce);
  rt.drain();
  total = 30;
  sum = {};
  EXPECT_NO_THROW(rt.wait());
  EXPECT_EQ(numbers.back(), 8);
}

TEST_F(Sealed, AllowsChangesByAccessesThatAreOpenOrQueued) {
  add();
  {
    const auto held = rt.acquire(sum.update());
    rt.drain();
    *held = 10;
  }
  {
    const auto held = rt.acquire(sum.read());
    add();
  }
  rt.wait(rt.submit({.on = io}, increment, sum.update()));
  add();
  EXPECT_EQ(value(), 13);
  EXPECT_NO_THROW(rt.wait());
}

TEST(SealedOnADevice, AllowsDownloadsAndReportsAChangeBehindACopy) {
  if (can_rehearse() == 0) GTEST_SKIP() << WHY_NO_REHEARSAL;
  Values words(8);
  Testbed bed(Hardware::one_sim, {.cpu_workers = 1, .check = 1});
  const auto data = bed.runtime().data(std::span(words)).named("words");
  bed.add(bed.device(), data, 1);
  bed.runtime().drain();
  bed.add(bed.device(), data, 1);
  const Values seen = bed.values(data);
  EXPECT_EQ(seen, words);
  ++words[0];
  bed.add(bed.device(), data, 1);
  EXPECT_TRUE(throws_task_error([&] { bed.runtime().wait(); }, {"has changed 'words'"}));
}

}  // namespace
}  // namespace plait::test
