#include <algorithm>
#include <atomic>
#include <chrono>
#include <stdexcept>
#include <vector>

#include <plait/plait.hpp>

#include "runtime/core.hpp"
#include "support/checks.hpp"
#include "support/testbed.hpp"

namespace plait::test {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds instant(0);
constexpr milliseconds slow(25);

class Placement : public testing::Test {
 protected:
  /// Runs tasks one after the other, and returns how many of them ran on a device.
  static int run(Runtime& rt, int count, std::string_view name, milliseconds cpu_time,
                 milliseconds device_time, const Vector<Word>& data) {
    std::atomic<int> on_device = 0;
    const Kernel kernel(
        name, [=](std::span<Word> /*elements*/) { std::this_thread::sleep_for(cpu_time); },
        sim::impl([&](sim::Context& context, std::span<Word> /*elements*/) {
          ++on_device;
          context.enqueue([=] { std::this_thread::sleep_for(device_time); });
        }));
    for (int i = 0; i < count; ++i) rt.wait(rt.submit(kernel, data.write()));
    return on_device;
  }

  static constexpr int tasks = 40;
  static constexpr int few = 8;
  sim::Machine machine;
  Runtime rt{{.cpu_workers = 2}};
  Vector<Word> x = rt.vector<Word>(8);
};

TEST_F(Placement, AShortRunOpensNoDevice) {
  EXPECT_EQ(run(rt, 50, "brief", instant, instant, x), 0);
  EXPECT_EQ(machine.opens.get(), 0);
}

TEST_F(Placement, ALongRunStartsTheDeviceAndMovesThere) {
  const int on_device = run(rt, 100, "long", slow, instant, x);
  EXPECT_EQ(machine.opens.get(), 1);
  EXPECT_GT(on_device, 50);
}

TEST_F(Placement, SkippedTasksAreNoReasonToStartADevice) {
  const Kernel kernel(
      "skipped", [](std::span<Word> /*elements*/) {},
      sim::impl([](sim::Context& /*context*/, std::span<Word> /*elements*/) {}));
  rt.submit([](std::span<Word> /*elements*/) { throw std::runtime_error("no"); }, x.write());
  for (int i = 0; i < 10; ++i) rt.submit(kernel, x.update());
  EXPECT_THROW(rt.wait(), TaskError);
  detail::Models& models = x.read().use.node->core->executor.models;
  const detail::KernelModel& model =
      models.find("skipped", detail::TaskType{}, 1 + 8 * sizeof(Word));
  EXPECT_EQ(model.tasks_last_time, 10U);
  EXPECT_EQ(model.unplaced, 0);
}

TEST_F(Placement, EachKernelTriesBothSidesAndThenKeepsToTheFaster) {
  rt.start(sim::backend());
  const int strays_to_cpu = tasks - run(rt, tasks, "likes devices", slow, instant, x);
  const int strays_to_device = run(rt, tasks, "likes the CPU", instant, slow, x);
  for (const int strays : {strays_to_cpu, strays_to_device}) {
    EXPECT_GE(strays, 1);
    EXPECT_LE(strays, few);
  }
}

TEST_F(Placement, EachSizeHasItsOwnHistory) {
  rt.start(sim::backend());
  EXPECT_LE(run(rt, tasks, "kernel", instant, slow, x), few);
  EXPECT_GE(run(rt, tasks, "kernel", slow, instant, rt.vector<Word>(8192)), tasks - few);
  EXPECT_LE(run(rt, tasks, "kernel", instant, slow, x), 2);
}

TEST_F(Placement, ADeviceOnTheCpusCoresTakesOnlyTasksThatNeedIt) {
  machine.specs.is_cpu = true;
  rt.start(sim::backend());
  EXPECT_EQ(run(rt, 10, "free", milliseconds(5), instant, x), 0);
  const auto nothing = sim::impl([](sim::Context& /*context*/) {});
  rt.submit(nothing);
  rt.submit({.on = sim::device()}, Kernel(
                                       "tied", [] {}, nothing));
  rt.wait();
  EXPECT_EQ(machine.launches.get(), 2);
}

TEST_F(Placement, ACardThatTwoBackEndsReachTakesFreeTasksThroughTheFirstOnly) {
  std::atomic<int> on_twin = 0;
  const auto count = [&](sim::TwinContext& /*context*/) { ++on_twin; };
  const DeviceImpl<sim::TwinContext, decltype(count)> twin{count};
  const Kernel both("both", twin, sim::impl([](sim::Context& /*context*/) {}));
  const auto free_tasks_on_twin = [&](const char* twin_bus_id) {
    machine.specs.bus_id = "0000:3b:00";
    machine.specs.twin_bus_id = twin_bus_id;
    Runtime fresh({.cpu_workers = 1});
    fresh.start(sim::backend());
    fresh.start(sim::twin_backend());
    fresh.submit(twin);
    fresh.submit({.on = {.backend = &sim::twin_backend()}}, both);
    fresh.wait();
    EXPECT_EQ(on_twin.exchange(0), 2);
    for (int i = 0; i < 20; ++i) fresh.wait(fresh.submit(both));
    return on_twin.exchange(0);
  };
  EXPECT_EQ(free_tasks_on_twin("0000:3b:00"), 0);
  EXPECT_GT(free_tasks_on_twin("0000:5e:00"), 0);
}

class Policies : public OnHardware {
 protected:
  using Candidates = std::span<const Candidate>;

  static std::size_t index_of(Candidates candidates, int device) {
    const auto is_wanted = [&](const Candidate& candidate) {
      return (candidate.place.cpu_only ? ran_on_cpu : candidate.place.index) == device;
    };
    return std::ranges::find_if(candidates, is_wanted) - candidates.begin();
  }
};

TEST_P(Policies, SeeEachTaskThatHasAChoiceAndAreFollowed) {
  int wanted = 0;
  std::atomic<int> calls = 0;
  const auto policy = [&](const ReadyTask& task, Candidates candidates) {
    ++calls;
    EXPECT_EQ(task.name, "chosen");
    EXPECT_EQ(task.priority, 3);
    EXPECT_EQ(task.bytes, 100 * sizeof(Word));
    for (const Candidate& candidate : candidates)
      EXPECT_GE(std::min({candidate.wait, candidate.transfer, candidate.run}), 0);
    return index_of(candidates, wanted);
  };
  Testbed bed(GetParam(), {.cpu_workers = 2, .policy = policy});
  const auto x = bed.runtime().vector<Word>(100);
  for (int i = 0; i < 30; ++i) {
    wanted = i % (bed.device_count() + 1) - 1;
    int device = -2;
    bed.runtime().wait(
        bed.submit({.name = "chosen", .priority = 3}, {.ran_on = &device}, {{x, Mode::write}}));
    EXPECT_EQ(device, wanted);
  }
  bed.add(cpu, x, 1);
  bed.add(bed.device(0), x, 1);
  bed.submit({}, {.impls = Impls::cpu_only}, {});
  bed.runtime().wait();
  EXPECT_EQ(calls, 30);
}

TEST_P(Policies, AreToldThatDataCostsNothingWhereItIs) {
  const auto policy = [&](const ReadyTask& /*task*/, Candidates candidates) {
    EXPECT_EQ(candidates[index_of(candidates, 0)].transfer, 0);
    EXPECT_GT(candidates[index_of(candidates, ran_on_cpu)].transfer, 0);
    return index_of(candidates, 0);
  };
  Testbed bed(GetParam(), {.cpu_workers = 2, .policy = policy});
  const auto x = bed.runtime().vector<Word>(1000);
  bed.fill(bed.device(0), x, 1);
  bed.add({}, x, 1);
  EXPECT_EQ(bed.values(x), Values(1000, 2));
}

TEST_P(Policies, ThatThrowOrChooseNoCandidateFailTheTask) {
  const auto policy = [](const ReadyTask& task, Candidates candidates) {
    if (task.name == "thrown") throw std::domain_error("no idea");
    return candidates.size();
  };
  Testbed bed(GetParam(), {.cpu_workers = 2, .policy = policy});
  const auto wait = [&] { bed.runtime().wait(); };
  int device = -2;
  bed.submit({.name = "thrown"}, {.ran_on = &device}, {});
  EXPECT_TRUE(throws_task_error(wait, {"task 'thrown'", "no idea"}));
  bed.submit({.name = "beyond"}, {.ran_on = &device}, {});
  EXPECT_TRUE(throws_task_error(wait, {"task 'beyond'", "policy"}));
  EXPECT_EQ(device, -2);
}

TEST_P(Policies, PlaceTheMembersOfAGroupTogether) {
  std::atomic<std::size_t> turn = 0;
  const auto in_turn = [&](const ReadyTask& /*task*/, Candidates all) {
    return turn++ % all.size();
  };
  Testbed bed(GetParam(), {.cpu_workers = 2, .policy = in_turn});
  for (std::size_t first = 0; first < 3; ++first) {
    turn = first;
    const Group group = bed.runtime().group();
    const Task start = bed.runtime().submit(linger);
    std::vector<int> devices(12, -2);
    for (int& device : devices)
      bed.submit({.after = {start}, .group = group}, {.ran_on = &device}, {});
    bed.runtime().wait();
    EXPECT_EQ(devices, std::vector(12, devices[0]));
  }
}

using Groups = OnHardware;

TEST_P(Groups, FollowTheirFirstMemberWhereTheyCan) {
  Testbed bed(GetParam());
  const Group group = bed.runtime().group();
  const auto where = [&](Place place, Impls impls) {
    int device = -2;
    bed.runtime().wait(
        bed.submit({.on = place, .group = group}, {.impls = impls, .ran_on = &device}, {}));
    return device;
  };
  const int last = bed.device_count() - 1;
  EXPECT_EQ(where(bed.device(last), Impls::both), last);
  EXPECT_EQ(where({}, Impls::cpu_only), ran_on_cpu);
  for (int i = 0; i < 20; ++i) EXPECT_EQ(where({}, Impls::both), last);
}

INSTANTIATE_TEST_SUITE_P(, Policies, testing::Values(Hardware::two_sims, Hardware::cuda),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, Groups, testing::Values(Hardware::two_sims, Hardware::cuda),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace plait::test
