// What TaskOptions can ask for beyond order: blocking, hooks, and cancellation by task or group.
#include <atomic>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <plait/plait.hpp>

#include "support/checks.hpp"
#include "support/testbed.hpp"

namespace plait::test {
namespace {

void give_up() { throw std::domain_error("out of cheese"); }
constexpr auto never = [](auto&&... /*views*/) { ADD_FAILURE() << "it should not have run"; };

class OneWorker : public testing::Test {
 protected:
  /// Returns a task that has started, and updates x until the gate opens.
  Task hold_x(const TaskOptions& options = {}) {
    const auto hold = [this](int& value) {
      started.open();
      gate.pass();
      ++value;
    };
    const Task task = rt.submit(options, hold, x.update());
    started.pass();
    return task;
  }
  testing::AssertionResult has_no_result(Task task) {
    return throws_task_error([&] { rt.wait(task); });
  }
  testing::AssertionResult has_no_result(const Data<int>& data) {
    return throws_task_error([&] { static_cast<void>(rt.acquire(data.read())); });
  }

  int a = 0;
  int b = 0;
  Gate started;
  Gate gate;
  Runtime rt{{.cpu_workers = 1}};
  Data<int> x = rt.data(a).reduce_with(0, std::plus{});
  Data<int> y = rt.data(b);
};

using IoTasks = OneWorker;

TEST_F(IoTasks, ThatAreBlockedTakeNoWorker) {
  Meeting meeting(6);
  const auto attend = [&] { EXPECT_TRUE(meeting.attend()); };
  for (int i = 0; i < 5; ++i) rt.submit({.on = io}, attend);
  linger();
  rt.submit(attend);
  rt.wait();
}

TEST_F(IoTasks, RunSixteenAtATime) {
  std::atomic<int> entered = 0;
  for (int i = 0; i < 40; ++i) rt.submit({.on = io}, [&] { ++entered, gate.pass(); });
  EXPECT_TRUE(eventually([&] { return entered >= 16; }));
  linger();
  EXPECT_EQ(entered, 16);
  gate.open();
  rt.wait();
  EXPECT_EQ(entered, 40);
}

TEST_F(IoTasks, MaySubmitButNotWait) {
  rt.submit({.on = io}, [&] {
    EXPECT_TRUE(throws_error([&] { rt.wait(); }, {"task"}));
    rt.submit(increment, x.update());
  });
  rt.wait();
  EXPECT_EQ(a, 1);
}

TEST_F(IoTasks, CannotUseWhatBelongsToWorkers) {
  const TaskOptions options{.name = "reader", .on = io};
  for (const Mode mode : {Mode::reduce, Mode::scratch})
    EXPECT_TRUE(throws_error([&] { rt.submit(options, never, x.access(mode)); }, {"'reader'"}));
  EXPECT_TRUE(throws_error([&] { rt.submit(options, never, range(4)); }, {"'reader'"}));
}

using Hooks = OneWorker;

TEST_F(Hooks, SurroundTheKernelAndWaitingForTheTaskCoversThem) {
  std::string order;
  hold_x();
  const Task task = rt.submit(
      {.prologue = [&] { order += a == 1 ? "before " : "early "; },
       .epilogue = [&] { linger(), order += " after"; }},
      [&](int& /*value*/) { order += "kernel"; }, x.update());
  gate.open();
  rt.wait(task);
  EXPECT_EQ(order, "before kernel after");
}

TEST_F(Hooks, APrologueThatThrowsFailsTheTaskBeforeItsKernel) {
  rt.submit({.name = "hooked", .prologue = give_up, .epilogue = never}, never, x.update());
  EXPECT_TRUE(has_no_result(x));
  EXPECT_TRUE(throws_task_error([&] { rt.wait(); }, {"task 'hooked'", "out of cheese"}));
}

TEST_F(Hooks, AnEpilogueThatThrowsFailsTheTask) {
  const Task task = rt.submit({.name = "hooked", .epilogue = give_up}, increment, x.update());
  rt.submit(never, x.read());
  EXPECT_TRUE(has_no_result(task));
  EXPECT_TRUE(throws_task_error([&] { rt.wait(); }, {"task 'hooked'", "out of cheese"}));
}

TEST_F(Hooks, AFailedTaskRunsNoEpilogueAndASkippedOneNoHook) {
  const Task failed = rt.submit({.epilogue = never}, give_up);
  rt.submit({.after = {failed}, .prologue = never, .epilogue = never}, never);
  EXPECT_TRUE(throws_task_error([&] { rt.wait(); }, {"out of cheese"}));
}

TEST_F(Hooks, MaySubmitButNotWait) {
  const auto hook = [&] {
    EXPECT_TRUE(throws_error([&] { rt.wait(); }, {"task"}));
    rt.submit(increment, x.update());
  };
  rt.submit({.prologue = hook, .epilogue = hook}, [] {});
  rt.wait();
  EXPECT_EQ(a, 2);
}

using HooksOnDevices = OnHardware;

TEST_P(HooksOnDevices, TheEpilogueComesOnceTheKernelHasEndedThere) {
  Testbed bed(GetParam());
  Word& receipt = bed.shared_words(1)[0];
  std::vector<bool> had_run;
  const auto note = [&] { had_run.push_back(receipt != 0); };
  const auto submit = [&] {
    return bed.submit({.on = bed.device(), .prologue = note, .epilogue = [&] { note(), linger(); }},
                      {.recipe = {.idle_rounds = 1'000'000, .receipt = &receipt}}, {});
  };
  const Recording body = bed.runtime().record(submit);
  for (int round = 0; round < 4; ++round) {
    receipt = 0;
    bed.runtime().wait(round == 0 ? submit() : bed.runtime().launch(body));
    EXPECT_EQ(std::exchange(had_run, {}), (std::vector{false, true}));
  }
}

TEST_P(HooksOnDevices, OneThatThrowsFailsTheTaskAndSkipsWhatNeedsIt) {
  Testbed bed(GetParam());
  const auto x = bed.runtime().variable<Word>();
  for (const auto hook : {&TaskOptions::prologue, &TaskOptions::epilogue}) {
    TaskOptions options{.name = "hooked", .on = bed.device()};
    options.*hook = [] { throw std::domain_error("out of cheese"); };
    const Task task = bed.submit(options, {}, {{x, Mode::write}});
    EXPECT_TRUE(throws_task_error([&] { bed.values(x); }));
    EXPECT_TRUE(throws_task_error([&] { bed.runtime().wait(task); }));
    EXPECT_TRUE(throws_task_error([&] { bed.runtime().wait(); }, {"task 'hooked'", "cheese"}));
  }
}

INSTANTIATE_TEST_SUITE_P(, HooksOnDevices,
                         testing::Values(Hardware::one_sim, Hardware::cuda, Hardware::opencl),
                         testing::PrintToStringParamName());

using Cancelling = OneWorker;

TEST_F(Cancelling, SkipsATaskAndThoseThatNeedItsResultButIsNoFailure) {
  const auto owned = rt.variable<int>().named("result");
  hold_x();
  const Task doomed =
      rt.submit({.prologue = never, .epilogue = never}, never, x.update(), owned.write());
  const Task by_data = rt.submit(never, owned.read());
  const Task by_name = rt.submit({.after = {doomed}}, never);
  rt.submit(increment, y.update());
  rt.cancel(doomed);
  gate.open();
  for (const Task task : {doomed, by_data, by_name}) EXPECT_TRUE(has_no_result(task));
  EXPECT_TRUE(has_no_result(owned));
  EXPECT_NO_THROW(rt.wait());
  EXPECT_EQ(a, 1);
  EXPECT_EQ(b, 1);
  EXPECT_TRUE(throws_error([&] { rt.submit(never, owned.read()); }, {"'result'", "never written"}));
  rt.submit(increment, x.update());
  EXPECT_EQ(*rt.acquire(x.read()), 2);
}

TEST_F(Cancelling, ReachesATaskThatOnlyWaitsForAWorker) {
  hold_x();
  rt.cancel(rt.submit(never, y.update()));
  gate.open();
  EXPECT_TRUE(has_no_result(y));
  EXPECT_NO_THROW(rt.wait());
}

TEST_F(Cancelling, ALaunchSkipsAllOfItsSegments) {
  const Recording two_segments = rt.record([&] {
    rt.submit(never, x.update());
    rt.submit({.prologue = never}, never, y.update());
  });
  hold_x();
  rt.cancel(rt.launch(two_segments));
  gate.open();
  EXPECT_NO_THROW(rt.wait());
  EXPECT_EQ(a, 1);
}

TEST_F(Cancelling, ARunningFinishedOrEmptyTaskDoesNothing) {
  const Task task = hold_x();
  rt.cancel(task);
  rt.submit(increment, x.update());
  gate.open();
  EXPECT_NO_THROW(rt.wait(task));
  rt.cancel(task);
  rt.cancel(Task());
  rt.submit({.after = {task}}, increment, x.update());
  EXPECT_EQ(*rt.acquire(x.read()), 3);
}

TEST_F(Cancelling, AFinishedTaskSparesThoseThatTookItsPlaceInMemory) {
  const Task old = rt.submit(increment, y.update());
  for (int i = 0; i < 100'000; ++i) rt.submit(increment, y.update());
  rt.wait();
  hold_x();
  for (int i = 0; i < 10'000; ++i) rt.submit(increment, x.update());
  rt.cancel(old);
  gate.open();
  EXPECT_EQ(*rt.acquire(x.read()), 10'001);
}

TEST_F(Cancelling, AGroupSkipsItsWaitingAndLaterMembersOnly) {
  const Group group = rt.group();
  const Task running = hold_x({.group = group});
  const Task waiting = rt.submit({.group = group}, never, x.read());
  rt.submit({.group = rt.group()}, increment, x.update());
  rt.cancel(group);
  gate.open();
  EXPECT_NO_THROW(rt.wait(running));
  EXPECT_TRUE(has_no_result(waiting));
  rt.wait();
  rt.submit({.group = group}, never, y.update());
  rt.wait();
  EXPECT_EQ(a, 2);
}

TEST_F(Cancelling, ATaskMayCancelTheRestOfItsGroup) {
  const Group search = rt.group();
  const auto look = [&](int& tries) {
    if (++tries == 5) rt.cancel(search);
  };
  for (int i = 0; i < 100; ++i) rt.submit({.group = search}, look, x.update());
  rt.wait();
  EXPECT_EQ(a, 5);
}

TEST_F(Cancelling, DoesNotHideAFailure) {
  hold_x();
  rt.cancel(rt.submit(never, x.update()));
  rt.submit({.name = "broken"}, give_up);
  gate.open();
  EXPECT_TRUE(throws_task_error([&] { rt.wait(); }, {"task 'broken'"}));
}

TEST_F(Cancelling, NeedsATaskOrGroupOfThisRuntime) {
  Runtime other({.cpu_workers = 1});
  EXPECT_TRUE(throws_error([&] { rt.cancel(other.submit(no_kernel)); }, {"runtime"}));
  EXPECT_TRUE(throws_error([&] { rt.submit({.group = other.group()}, never); }, {"runtime"}));
}

}  // namespace
}  // namespace plait::test
