#include <atomic>
#include <stdexcept>

#include <plait/plait.hpp>

#include "support/checks.hpp"

namespace plait::test {
namespace {

void fail(int& /*value*/) { throw std::domain_error("out of cheese"); }
void set_to_five(int& value) { value = 5; }
void copy(const int& from, int& to) { to = from; }

class Failures : public testing::Test {
 protected:
  testing::AssertionResult wait_throws(Words words = {}) {
    return throws_task_error([&] { rt.wait(); }, words);
  }
  testing::AssertionResult is_poisoned(const Data<int>& data) {
    return throws_task_error([&] { static_cast<void>(rt.acquire(data.read())); });
  }

  int a = 1;
  int b = 1;
  Runtime rt{{.cpu_workers = 4}};
  Data<int> x = rt.data(a).reduce_with(0, std::plus{});
  Data<int> y = rt.data(b);
};

TEST_F(Failures, WaitThrowsOnceAndTheRuntimeStaysUsable) {
  rt.submit({.name = "brew"}, fail, x.update());
  EXPECT_TRUE(wait_throws({"task 'brew'", "out of cheese"}));
  EXPECT_NO_THROW(rt.wait());
  a = 10;
  rt.submit(increment, x.update());
  rt.wait();
  EXPECT_EQ(a, 11);
}

TEST_F(Failures, DrainThrowsOnceToo) {
  rt.submit(fail, x.update());
  EXPECT_TRUE(throws_task_error([&] { rt.drain(); }, {"task #", "out of cheese"}));
  EXPECT_NO_THROW(rt.wait());
}

TEST_F(Failures, ATaskHasItsKernelsNameUnlessItIsGivenOne) {
  rt.submit(Kernel("grind", fail), x.update());
  EXPECT_TRUE(wait_throws({"task 'grind'"}));
  {
    const auto held = rt.acquire(x.update());
    std::string name(40, 'n');
    rt.submit({.name = name}, Kernel("grind", fail), x.update());
    name.assign(40, '?');
  }
  EXPECT_TRUE(wait_throws({"task '" + std::string(40, 'n') + "'"}));
}

TEST_F(Failures, TheErrorCarriesWhatWasThrownWhateverItsType) {
  rt.submit([] { throw 42; });
  try {
    rt.wait();
    FAIL() << "nothing was thrown";
  } catch (const TaskError& error) {
    EXPECT_THROW(std::rethrow_exception(error.cause()), int);
  }
}

TEST_F(Failures, OfSeveralAtOnceTheFirstSubmittedIsNamedAndTheOthersAreCounted) {
  Meeting meeting(4);
  for (const std::string_view name : {"first", "second", "third", "fourth"})
    rt.submit({.name = name}, [&meeting, name] {
      EXPECT_TRUE(meeting.attend());
      if (name == "first") linger();
      throw std::runtime_error("spilt");
    });
  EXPECT_TRUE(wait_throws({"task 'first'", "3"}));
  EXPECT_NO_THROW(rt.wait());
}

TEST_F(Failures, OnlyTasksThatDependOnTheFailedDataAreSkipped) {
  const auto never = [](auto&&... /*views*/) { ADD_FAILURE() << "a dependent task ran"; };
  const auto middle = rt.variable(0);
  rt.submit([](const int& /*input*/, int& output) { fail(output); }, y.read(), x.update());
  rt.submit(never, x.read(), middle.write());
  rt.submit(never, middle.commute());
  rt.submit(increment, y.update());
  EXPECT_TRUE(wait_throws());
  EXPECT_EQ(b, 2);
}

TEST_F(Failures, EveryModeThatChangesDataPoisonsIt) {
  for (const Mode mode : {Mode::write, Mode::update, Mode::commute, Mode::reduce}) {
    rt.submit(fail, x.access(mode));
    EXPECT_TRUE(is_poisoned(x)) << "mode " << static_cast<int>(mode);
    EXPECT_TRUE(wait_throws());
  }
}

TEST_F(Failures, ReadingAndScratchPoisonNothing) {
  rt.submit(fail, x.access(Mode::read));
  rt.submit(fail, x.scratch());
  rt.submit(increment, x.update());
  EXPECT_TRUE(wait_throws());
  EXPECT_EQ(a, 2);
}

TEST_F(Failures, PoisonOutlastsTheFailedTask) {
  const Task failed = rt.submit(fail, x.update());
  EXPECT_TRUE(throws_task_error([&] { rt.wait(failed); }, {"out of cheese"}));
  for (int i = 0; i < 100'000; ++i) rt.submit(no_kernel);
  const Task by_data = rt.submit(copy, x.read(), y.write());
  const Task by_name = rt.submit({.after = {failed}}, [] {});
  EXPECT_TRUE(throws_task_error([&] { rt.wait(by_data); }));
  EXPECT_TRUE(throws_task_error([&] { rt.wait(by_name); }));
  EXPECT_TRUE(wait_throws({"out of cheese"}));
}

TEST_F(Failures, ASkippedTaskSkipsThoseThatComeAfterIt) {
  const Task failed = rt.submit(fail, x.update());
  const Task skipped = rt.submit({.after = {failed}}, no_kernel);
  rt.submit({.after = {skipped}}, set_to_five, y.write());
  EXPECT_TRUE(is_poisoned(y));
  EXPECT_TRUE(wait_throws());
}

TEST_F(Failures, AWriteClearsThePoison) {
  rt.submit(fail, x.update());
  rt.submit(set_to_five, x.write());
  rt.submit(copy, x.read(), y.write());
  EXPECT_TRUE(wait_throws());
  EXPECT_EQ(b, 5);
}

TEST_F(Failures, PoisonedOwnedDataCountsAsNeverWrittenAfterTheWait) {
  const auto owned = rt.variable(0).named("brew");
  rt.submit(fail, owned.update());
  EXPECT_TRUE(wait_throws());
  EXPECT_TRUE(throws_error([&] { rt.submit(increment, owned.update()); }, {"'brew'"}));
  rt.submit(set_to_five, owned.write());
  EXPECT_EQ(*rt.acquire(owned.read()), 5);
}

TEST_F(Failures, AFailedReductionOfOwnedDataCountsAsNeverWrittenAfterTheWait) {
  const auto owned = rt.variable(0).reduce_with(0, std::plus{}).named("brew");
  rt.submit(increment, owned.reduce());
  rt.submit(fail, owned.reduce());
  EXPECT_TRUE(wait_throws());
  EXPECT_TRUE(throws_error([&] { rt.submit(increment, owned.update()); }, {"'brew'"}));
  rt.submit(increment, owned.reduce());
  EXPECT_EQ(*rt.acquire(owned.read()), 1);
}

TEST_F(Failures, AFailedPartPoisonsItsParentButNotItsSiblings) {
  std::array<int, 4> buffer{};
  const auto whole = rt.data(std::span(buffer));
  const auto halves = whole.split(2);
  rt.submit([](std::span<int> half) { fail(half[0]); }, halves[0].update());
  const auto look = [](std::span<const int> /*elements*/) {};
  EXPECT_NO_THROW(rt.wait(rt.submit(look, halves[1].read())));
  EXPECT_TRUE(throws_task_error([&] { rt.wait(rt.submit(look, whole.read())); }));
  EXPECT_TRUE(wait_throws());
}

TEST_F(Failures, AMergeThatThrowsIsReported) {
  x.reduce_with(0, [](int /*a*/, int /*b*/) -> int { throw std::overflow_error("too much"); });
  rt.submit(increment, x.reduce());
  EXPECT_TRUE(wait_throws({"too much"}));
  EXPECT_NO_THROW(rt.wait());
}

TEST(Failure, ThatNobodyHasSeenGoesToStandardError) {
  testing::internal::CaptureStderr();
  {
    Runtime rt({.cpu_workers = 1});
    rt.submit({.name = "unseen"}, fail, rt.variable<int>().write());
  }
  EXPECT_TRUE(mentions(testing::internal::GetCapturedStderr(), {"task 'unseen'", "out of cheese"}));
}

TEST_F(Failures, StayInTheGapsOfACut) {
  std::vector<int> values(8);
  const auto whole = rt.data(std::span(values));
  rt.submit([](std::span<int> /*unused*/) { throw Error("broken"); }, whole.write());
  rt.submit([](std::span<int> /*unused*/) {}, whole.partition({whole.view().first(2)})[0].write());
  rt.submit([](std::span<const int> /*unused*/) { ADD_FAILURE() << "read failed data"; },
            whole.read());
  EXPECT_TRUE(throws_task_error([&] { rt.wait(); }, {"broken"}));
}

}  // namespace
}  // namespace plait::test
