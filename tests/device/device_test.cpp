#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include <plait/plait.hpp>

#include "support/checks.hpp"
#include "support/testbed.hpp"

namespace plait::test {
namespace {

constexpr std::size_t length = 512;
constexpr std::size_t vector_bytes = length * sizeof(Word);

using Devices = OnHardware;

TEST_P(Devices, ATiedTaskRunsWhereItIsTold) {
  Testbed bed(GetParam());
  const auto where = [&](Place place) {
    int device = -2;
    bed.runtime().wait(bed.submit({.on = place}, {.ran_on = &device}, {}));
    return device;
  };
  EXPECT_GE(where(bed.device()), 0);
  EXPECT_EQ(where(cpu), ran_on_cpu);
  for (int index = 0; index < bed.device_count(); ++index)
    EXPECT_EQ(where(bed.device(index)), index);
}

TEST_P(Devices, WithMaxDevicesZeroEverythingRunsOnTheCpu) {
  Testbed bed(GetParam(), {.cpu_workers = 2, .max_devices = 0});
  int device = 0;
  bed.runtime().wait(bed.submit({}, {.ran_on = &device}, {}));
  EXPECT_EQ(device, ran_on_cpu);
}

TEST_P(Devices, ATaskSeesWhatTheProgramChangedAfterWait) {
  Values buffer(length);
  Testbed bed(GetParam());
  const auto x = bed.runtime().data(std::span(buffer));
  const auto y = bed.runtime().vector<Word>(length);
  for (Word round = 1; round <= 4; ++round) {
    buffer.assign(length, round);
    bed.copy(bed.device(0), x, y);
    if (round % 2 == 0) bed.add(bed.device(0), x, 100);
    bed.runtime().wait();
    EXPECT_EQ(bed.values(y), Values(length, round));
  }
}

TEST_P(Devices, ParentAndPartsInTurnGiveTheSequentialResult) {
  Values buffer(length);
  Testbed bed(GetParam());
  const auto x = bed.runtime().data(std::span(buffer));
  Values expected = buffer;
  for (const Place whole_on : {cpu, bed.device()})
    for (const std::size_t count : {4, 8}) {
      bed.add(whole_on, x, 1000);
      const auto parts = x.split(count);
      for (std::size_t k = 0; k < count; ++k) bed.add(k % 2 == 0 ? bed.device() : cpu, parts[k], k);
      for (std::size_t i = 0; i < length; ++i) expected[i] += 1000 + i / (length / count);
    }
  bed.runtime().wait();
  EXPECT_EQ(buffer, expected);
}

TEST_P(Devices, TilesOfAStridedMatrixLeaveTheGapsAlone) {
  constexpr std::size_t ld = 9;
  Values buffer(ld * 5, 1);
  Testbed bed(GetParam());
  const auto matrix = bed.runtime().data(MatrixView(buffer.data(), 7, 5, ld));
  for (const auto& tile : matrix.tile(3, 2)) bed.add(bed.device(), tile, 10);
  bed.add(bed.device(), matrix, 100);
  bed.runtime().wait();
  for (std::size_t i = 0; i < buffer.size(); ++i) EXPECT_EQ(buffer[i], i % ld < 7 ? 111U : 1U) << i;
}

TEST_P(Devices, AReductionGathersFromTheCpuAndAllDevices) {
  Values buffer(16, 5);
  Testbed bed(GetParam());
  const auto x = bed.runtime().data(std::span(buffer)).reduce_with(0, std::plus{});
  for (int i = 0; i < 90; ++i)
    bed.add(i % 3 == 0 ? cpu : bed.device(i % bed.device_count()), x, 1, Mode::reduce);
  bed.add(bed.device(), x, 100);
  bed.runtime().wait();
  EXPECT_EQ(buffer, Values(16, 195));
}

TEST_P(Devices, ACpuCommuterSeesALaterOneThatOvertookIt) {
  Word value = 0;
  Gate gate;
  Testbed bed(GetParam());
  const auto x = bed.runtime().data(value);
  const Task slow = bed.runtime().submit([&] { gate.pass(); });
  bed.runtime().submit(
      {.after = {slow}}, [](Word& v) { v += 1; }, x.commute());
  bed.runtime().wait(bed.add(bed.device(), x, 10, Mode::commute));
  gate.open();
  bed.runtime().wait();
  EXPECT_EQ(value, 11U);
}

TEST_P(Devices, EmptyDataGoesToADevice) {
  Values buffer(2);
  Testbed bed(GetParam());
  const auto x = bed.runtime().data(std::span(buffer));
  for (const auto& part : x.split(4)) bed.add(bed.device(), part, 1);
  bed.fill(bed.device(), bed.runtime().matrix<Word>(3, 0), 1);
  EXPECT_EQ(bed.values(x), Values(2, 1));
}

TEST_P(Devices, DroppingTheHandleOrTheRuntimeWritesTheValueBack) {
  Word dropped = 1;
  Word kept = 1;
  Data<Word> survivor;
  {
    Testbed bed(GetParam());
    bed.add(bed.device(), bed.runtime().data(dropped), 1);
    EXPECT_EQ(dropped, 2U);
    survivor = bed.runtime().data(kept);
    bed.add(bed.device(), survivor, 1);
  }
  EXPECT_EQ(kept, 2U);
}

TEST_P(Devices, EverythingFinishesWhenMemoryFitsOneTaskOnly) {
  Testbed bed(GetParam(), {.cpu_workers = 2, .device_memory = 2 * vector_bytes});
  std::vector<Vector<Word>> ring;
  for (Word i = 0; i < 8; ++i)
    bed.fill(bed.device(), ring.emplace_back(bed.runtime().vector<Word>(length)), i);
  Values expected(ring.size());
  std::iota(expected.begin(), expected.end(), 0);
  for (std::size_t i = 0; i < 40; ++i) {
    const std::size_t from = i * 3 % 8;
    const std::size_t to = (from + 1 + i % 7) % 8;
    bed.submit({}, {.impls = Impls::device_only},
               {{ring[from], Mode::read}, {ring[to], Mode::commute}});
    expected[to] += expected[from];
  }
  for (std::size_t i = 0; i < ring.size(); ++i)
    EXPECT_EQ(bed.values(ring[i]), Values(length, expected[i]));
}

TEST_P(Devices, PartsFitWhereTheirWholeDoesNot) {
  Values buffer(8 * length, 1);
  Testbed bed(GetParam(), {.cpu_workers = 2, .device_memory = vector_bytes});
  const auto x = bed.runtime().data(std::span(buffer));
  for (const auto& part : x.split(8)) bed.add(bed.device(), part, 1);
  bed.runtime().wait();
  EXPECT_EQ(buffer, Values(8 * length, 2));
}

TEST_P(Devices, ATaskThatExceedsTheDeviceRunsOnTheCpu) {
  Testbed bed(GetParam(), {.cpu_workers = 2, .device_memory = vector_bytes});
  bed.runtime().start(*bed.device().backend);
  const auto x = bed.runtime().vector<Word>(3 * length);
  for (Word round = 0; round < 10; ++round) {
    int device = 0;
    bed.submit({}, {.recipe = {.constant = round}, .ran_on = &device}, {{x, Mode::write}});
    EXPECT_EQ(bed.values(x), Values(3 * length, round));
    EXPECT_EQ(device, ran_on_cpu);
  }
}

TEST_P(Devices, ATaskThatExceedsTheDeviceAndCannotMoveFailsWithBothSizes) {
  Testbed bed(GetParam(), {.cpu_workers = 2, .device_memory = vector_bytes});
  const auto x = bed.runtime().vector<Word>(3 * length);
  const auto wait_names_the_sizes = [&] {
    return throws_task_error(
        [&] { bed.runtime().wait(); },
        {"task 'huge'", std::to_string(3 * vector_bytes), std::to_string(vector_bytes)});
  };
  bed.submit({.name = "huge"}, {.impls = Impls::device_only}, {{x, Mode::write}});
  EXPECT_TRUE(wait_names_the_sizes());
  bed.submit({.name = "huge", .on = bed.device()}, {}, {{x, Mode::write}});
  EXPECT_TRUE(wait_names_the_sizes());
}

TEST_P(Devices, AnImplementationThatThrowsFailsOnlyItsTask) {
  Word value = 1;
  Testbed bed(GetParam());
  const auto x = bed.runtime().data(value);
  bed.submit({.name = "bad", .on = bed.device()}, {.throws = true},
             {{x, Mode::read}, {bed.runtime().variable<Word>(), Mode::write}});
  bed.add(bed.device(), x, 1);
  EXPECT_TRUE(throws_task_error([&] { bed.runtime().wait(); }, {"task 'bad'", "told to throw"}));
  EXPECT_EQ(value, 2U);
}

TEST_P(Devices, WaitingForATaskWaitsForItsKernel) {
  Testbed bed(GetParam());
  Word& receipt = bed.shared_words(1)[0];
  const Job slow{.recipe = {.idle_rounds = 2'000'000, .receipt = &receipt}};
  bed.runtime().wait(bed.submit({.on = bed.device()}, slow, {}));
  EXPECT_NE(receipt, 0U);
}

TEST_P(Devices, PrefetchingIsOrderedLikeARead) {
  Values buffer(length, 1);
  Testbed bed(GetParam());
  const auto x = bed.runtime().data(std::span(buffer));
  bed.runtime().submit([](std::span<Word> all) { linger(), std::ranges::fill(all, 2); }, x.write());
  for (const Place place : {cpu, bed.device(0), bed.device(0), cpu}) {
    x.prefetch(bed.device(0));
    bed.add(place, x, 10);
    x.prefetch(cpu);
  }
  bed.runtime().wait();
  EXPECT_EQ(buffer, Values(length, 42));
}

TEST_P(Devices, PrefetchingNeedsAPlaceThatExistsAndAValue) {
  Testbed bed(GetParam());
  const auto x = bed.runtime().variable(Word{1});
  EXPECT_TRUE(throws_error([&] { x.prefetch(bed.device(bed.device_count())); }, {"device"}));
  x.invalidate();
  EXPECT_TRUE(throws_error([&] { x.prefetch(bed.device()); }, {"invalidated"}));
  EXPECT_TRUE(throws_error([] { Data<Word>().prefetch(cpu); }, {"empty"}));
}

TEST_P(Devices, ACancelledTaskLeavesTheValueThatTheDeviceHad) {
  Word value = 1;
  Gate gate;
  Testbed bed(GetParam());
  Runtime& rt = bed.runtime();
  const auto x = rt.data(value);
  bed.add(bed.device(), x, 10);
  const Task slow = rt.submit([&] { gate.pass(); });
  rt.cancel(
      bed.submit({.after = {slow}, .on = bed.device()}, {.throws = true}, {{x, Mode::write}}));
  bed.add(bed.device(), x, 100);
  gate.open();
  rt.wait();
  EXPECT_EQ(value, 11U);
}

TEST_P(Devices, TwoRuntimesShareADevice) {
  Testbed bed(GetParam());
  Word value = 0;
  const auto x = bed.runtime().data(value);
  bed.add(bed.device(), x, 1);
  for (int i = 0; i < 3; ++i) {
    Runtime other({.cpu_workers = 1});
    EXPECT_EQ(static_cast<int>(other.start(*bed.device().backend)), bed.device_count());
    bed.add(bed.device(), x, 1);
  }
  bed.runtime().wait();
  EXPECT_EQ(value, 4U);
}

INSTANTIATE_TEST_SUITE_P(, Devices,
                         testing::Values(Hardware::one_sim, Hardware::two_sims, Hardware::cuda,
                                         Hardware::opencl),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace plait::test
