#include <atomic>
#include <vector>

#include <plait/plait.hpp>

#include "support/checks.hpp"
#include "support/testbed.hpp"

namespace plait::test {
namespace {

/// Behaviour that only the simulated device's counters and switches can show.
class SimulatedDevice : public testing::Test {
 protected:
  void read_on_device() { bed.submit({.on = gpu}, {}, {{x, Mode::read}}); }

  Values buffer = Values(64, 1);
  Testbed bed{Hardware::one_sim};
  Runtime& rt = bed.runtime();
  sim::Machine& machine = bed.machine();
  Place gpu = sim::device();
  Vector<Word> x = rt.data(std::span(buffer));
};

TEST_F(SimulatedDevice, IsStartedOnceAndOnlyWhenATaskNeedsIt) {
  EXPECT_EQ(probe(sim::backend()).devices.size(), 1U);
  bed.add(cpu, x, 1);
  rt.wait();
  EXPECT_EQ(machine.opens.get(), 0);
  bed.add(gpu, x, 1);
  rt.wait();
  EXPECT_EQ(machine.opens.get(), 1);
  EXPECT_EQ(rt.start(sim::backend()), 1U);
  EXPECT_EQ(machine.opens.get(), 1);
}

TEST_F(SimulatedDevice, AChainOfTasksMovesItsDataOnceEachWay) {
  for (int i = 0; i < 50; ++i) bed.add(gpu, x, 1);
  rt.wait();
  EXPECT_EQ(buffer, Values(64, 51));
  EXPECT_EQ(machine.launches.get(), 50);
  EXPECT_EQ(machine.uploads.get(), 1);
  EXPECT_EQ(machine.downloads.get(), 1);
}

TEST_F(SimulatedDevice, DataThatIsOnlyReadGoesUpOnceAndNeverComesBack) {
  for (int i = 0; i < 20; ++i) read_on_device();
  rt.wait();
  EXPECT_EQ(machine.uploads.get(), 1);
  EXPECT_EQ(machine.downloads.get(), 0);
}

TEST_F(SimulatedDevice, WritingScratchAndTasksWithoutAKernelMoveNothing) {
  bed.fill(gpu, x, 2);
  rt.submit(no_kernel, x.update());
  bed.add(gpu, x, 3, Mode::scratch);
  bed.fill(cpu, x, 4);
  rt.wait();
  EXPECT_EQ(buffer, Values(64, 4));
  EXPECT_EQ(machine.uploads.get() + machine.downloads.get(), 0);
}

TEST_F(SimulatedDevice, InvalidatedDataDoesNotComeBack) {
  bed.add(gpu, x, 1);
  x.invalidate();
  rt.wait();
  EXPECT_EQ(machine.downloads.get(), 0);
}

TEST_F(SimulatedDevice, DrainLeavesDataOnTheDevice) {
  for (int i = 1; i <= 3; ++i) {
    bed.add(gpu, x, 1);
    rt.drain();
    EXPECT_EQ(machine.launches.get(), i);
  }
  EXPECT_EQ(machine.uploads.get(), 1);
  EXPECT_EQ(machine.downloads.get(), 0);
}

TEST_F(SimulatedDevice, OwnedDataStaysOnTheDeviceThroughWait) {
  const auto owned = rt.vector<Word>(64);
  bed.fill(gpu, owned, 1);
  rt.wait();
  bed.add(gpu, owned, 1);
  rt.wait();
  EXPECT_EQ(machine.uploads.get() + machine.downloads.get(), 0);
}

TEST_F(SimulatedDevice, PrefetchingMovesDataAheadOfItsUse) {
  x.prefetch(gpu);
  EXPECT_TRUE(eventually([&] { return machine.uploads.get() == 1; }));
  bed.add(gpu, x, 1);
  x.prefetch(cpu);
  EXPECT_TRUE(eventually([&] { return machine.downloads.get() == 1; }));
  rt.wait();
  EXPECT_EQ(buffer, Values(64, 2));
  EXPECT_EQ(machine.uploads.get(), 1);
  EXPECT_EQ(machine.downloads.get(), 1);
}

// Evicting the least recently used would cost an upload for each of the 100 tasks. The best is 30.
TEST(Eviction, KeepsWhatWaitingTasksNeedSoonest) {
  constexpr std::size_t length = 512;
  Values buffer(10 * length);
  Gate gate;
  Testbed bed(Hardware::one_sim,
              {.cpu_workers = 2, .device_memory = (8 * length + length / 2) * sizeof(Word)});
  const auto parts = bed.runtime().data(std::span(buffer)).split(10);
  const auto chain = bed.runtime().variable<Word>();
  bed.runtime().submit(sim::impl([&](sim::Context& context, Word* /*chain*/) {
                         context.enqueue([&] { gate.pass(); });
                       }),
                       chain.write());
  for (std::size_t i = 0; i < 100; ++i)
    bed.submit({.on = bed.device()}, {}, {{parts[i % 10], Mode::read}, {chain, Mode::write}});
  gate.open();
  bed.runtime().wait();
  EXPECT_LT(bed.machine().uploads.get(), 50);
}

TEST_F(SimulatedDevice, MemoryOfDroppedHandlesIsFreedOrReused) {
  for (int i = 0; i < 200; ++i) {
    bed.fill(gpu, rt.vector<Word>(64), 1);
    rt.drain();
  }
  EXPECT_LT(machine.live_allocations.get(), 20);
}

TEST_F(SimulatedDevice, SuccessorsAreEnqueuedWhileTheirPredecessorRuns) {
  Gate gate;
  rt.submit(sim::impl([&](sim::Context& context, std::span<Word> /*elements*/) {
              context.enqueue([&] { gate.pass(); });
            }),
            x.update());
  for (int i = 0; i < 3; ++i) bed.add(gpu, x, 1);
  EXPECT_TRUE(eventually([&] { return machine.launches.get() == 4; }));
  gate.open();
  rt.wait();
}

TEST_F(SimulatedDevice, IndependentTasksOverlap) {
  Meeting meeting(2);
  const auto meet = sim::impl(
      [&](sim::Context& context) { context.enqueue([&] { EXPECT_TRUE(meeting.attend()); }); });
  rt.submit(meet);
  rt.submit(meet);
  rt.wait();
}

TEST_F(SimulatedDevice, AnImplementationMaySubmitButNotBlock) {
  rt.submit(sim::impl([&](sim::Context& /*context*/) {
    EXPECT_TRUE(throws_error([&] { rt.wait(); }, {"task"}));
    bed.add(gpu, x, 1);
  }));
  rt.wait();
  EXPECT_EQ(buffer, Values(64, 2));
}

TEST_F(SimulatedDevice, EvictsWhenItHasLessRoomThanTheConfigSays) {
  machine.specs.memory = 4096;
  Runtime optimist({.cpu_workers = 1, .device_memory = 1 << 20});
  const auto set = sim::impl([](sim::Context& context, std::span<Word> elements, Word value) {
    context.enqueue([=] { std::ranges::fill(elements, value); });
  });
  std::vector<Vector<Word>> vectors;
  for (Word i = 0; i < 10; ++i)
    optimist.submit(set, vectors.emplace_back(optimist.vector<Word>(256)).write(), i);
  for (Word i = 0; i < 10; ++i) EXPECT_EQ(optimist.acquire(vectors[i].read())->back(), i);
}

TEST_F(SimulatedDevice, ThatFailsGivesAnErrorAndTheCpuWorksOn) {
  rt.start(sim::backend());
  machine.fail();
  for (int i = 0; i < 20; ++i) bed.add(i % 4 == 3 ? cpu : gpu, x, 1);
  EXPECT_TRUE(throws_task_error([&] { rt.wait(); }, {"the simulated device has failed"}));
  bed.fill(cpu, x, 9);
  rt.wait();
  EXPECT_EQ(buffer, Values(64, 9));
}

TEST_F(SimulatedDevice, ThatFailsWithTheOnlyCopyGivesAnError) {
  bed.add(gpu, x, 1);
  rt.drain();
  machine.fail();
  EXPECT_TRUE(throws_task_error([&] { bed.values(x); }));
  EXPECT_TRUE(throws_task_error([&] { rt.wait(); }, {"the simulated device has failed"}));
}

TEST_F(SimulatedDevice, ThatFailsDuringTheWriteBackGivesAnError) {
  bed.add(gpu, x, 1);
  rt.drain();
  machine.fail();
  EXPECT_TRUE(throws_task_error([&] { rt.wait(); }, {"the simulated device has failed"}));
}

TEST_F(SimulatedDevice, CancellingAQueuedWriteLosesNoValue) {
  Gate gate;
  std::atomic<int> busy = 0;
  for (int worker = 0; worker < 2; ++worker) rt.submit([&] { ++busy, gate.pass(); });
  EXPECT_TRUE(eventually([&] { return busy == 2; }));
  rt.wait(bed.add(gpu, x, 1));
  bool ran = false;
  const auto fill = [&](std::span<Word> all) { ran = true, std::fill(all.begin(), all.end(), 7); };
  rt.cancel(rt.submit({.priority = 1}, fill, x.write()));
  gate.open();
  rt.wait();
  EXPECT_EQ(buffer, Values(64, ran ? 7 : 2));
}

TEST(SimulatedDevices, LetHandlesGoOnAnotherThreadWhileTheRuntimeEnds) {
  for (int round = 0; round < 30; ++round) {
    auto bed = std::make_unique<Testbed>(Hardware::one_sim);
    std::vector<Vector<Word>> handles;
    for (int i = 0; i < 50; ++i)
      bed->fill(sim::device(), handles.emplace_back(bed->runtime().vector<Word>(4)), 1);
    bed->runtime().wait();
    EXPECT_EQ(bed->machine().live_allocations.get(), 50);
    on_threads(2, [&](int thread) {
      if (thread == 0) bed.reset();
      for (; thread == 1 && !handles.empty();
           std::this_thread::sleep_for(std::chrono::microseconds(round)))
        handles.pop_back();
    });
  }
}

}  // namespace
}  // namespace plait::test
