// Recordings on devices.
#include <vector>

#include <plait/plait.hpp>

#include "support/checks.hpp"
#include "support/testbed.hpp"

namespace plait::test {
namespace {

constexpr std::size_t short_length = 64;
constexpr std::size_t short_bytes = short_length * sizeof(Word);

using Replay = OnHardware;

TEST_P(Replay, MixesPlacesPartsAndChangesToTheBuffer) {
  Values buffer(short_length);
  Testbed bed(GetParam());
  Runtime& rt = bed.runtime();
  const auto x = rt.data(std::span(buffer)).reduce_with(0, std::plus{});
  const auto y = rt.vector<Word>(short_length);
  const Recording body = rt.record([&] {
    bed.add(bed.device(0), x, 1);
    for (const auto& part : x.split(4)) bed.add(bed.device(), part, 10);
    bed.add(cpu, x, 100, Mode::commute);
    for (const Place place : {bed.device(), Place(), cpu}) bed.add(place, x, 1000, Mode::reduce);
    bed.copy(bed.device(bed.device_count() - 1), x, y);
  });
  for (Word round = 1; round <= 6; ++round) {
    buffer.assign(short_length, round * 100'000);
    for (Word i = 0; i < round; ++i) rt.launch(body);
    rt.wait();
    EXPECT_EQ(buffer, Values(short_length, round * 103'111));
    EXPECT_EQ(bed.values(y), buffer);
  }
}

TEST_P(Replay, FindsItsDataAfterEviction) {
  Testbed bed(GetParam(), {.cpu_workers = 2, .device_memory = 3 * short_bytes});
  Runtime& rt = bed.runtime();
  const Place gpu = bed.device(0);
  std::vector<Vector<Word>> vectors(5);
  for (auto& vector : vectors) bed.fill(cpu, vector = rt.vector<Word>(short_length), 0);
  const Recording body = rt.record([&] {
    bed.add(gpu, vectors[0], 1);
    bed.add(gpu, vectors[1], 2);
  });
  for (std::size_t round = 0; round < 6; ++round) {
    for (int i = 0; i < 3; ++i) rt.launch(body);
    rt.drain();
    bed.submit(
        {.on = gpu}, {.recipe = {.constant = 7}},
        {{vectors[2], Mode::update}, {vectors[3], Mode::update}, {vectors[4], Mode::update}});
    rt.drain();
  }
  const Word expected[] = {18, 36, 42, 42, 42};
  for (std::size_t k = 0; k < vectors.size(); ++k)
    EXPECT_EQ(bed.values(vectors[k]), Values(short_length, expected[k]));
}

TEST_P(Replay, RunsABodyWhoseDataFitsOnlyTaskByTask) {
  Values buffer(8 * short_length);
  Testbed bed(GetParam(), {.cpu_workers = 2, .device_memory = 2 * short_bytes});
  const auto parts = bed.runtime().data(std::span(buffer)).split(8);
  const Recording body = bed.runtime().record([&] {
    for (const auto& part : parts) bed.add(bed.device(), part, 1);
  });
  for (int i = 0; i < 4; ++i) bed.runtime().launch(body);
  bed.runtime().wait();
  EXPECT_EQ(buffer, Values(8 * short_length, 4));
}

TEST_P(Replay, RunsThousandsOfTasks) {
  Values buffer(30);
  Testbed bed(GetParam());
  const auto parts = bed.runtime().data(std::span(buffer)).split(30);
  const Recording body = bed.runtime().record([&] {
    for (std::size_t i = 0; i < 3000; ++i) bed.add(bed.device(0), parts[i % 30], 1);
  });
  for (int i = 0; i < 5; ++i) bed.runtime().launch(body);
  bed.runtime().wait();
  EXPECT_EQ(buffer, Values(30, 500));
}

TEST_P(Replay, NamesAnImplementationThatThrowsAndPoisonsItsSegment) {
  Testbed bed(GetParam());
  Runtime& rt = bed.runtime();
  const auto x = rt.variable<Word>();
  const Recording body = rt.record([&] {
    bed.fill(bed.device(), x, 1);
    bed.submit({.name = "bad", .on = bed.device()}, {.throws = true}, {});
  });
  for (int i = 0; i < 3; ++i) {
    rt.launch(body);
    EXPECT_TRUE(throws_task_error([&] { bed.values(x); }));
    EXPECT_TRUE(throws_task_error([&] { rt.wait(); }, {"task 'bad'", "told to throw"}));
  }
  bed.fill(bed.device(), x, 5);
  EXPECT_EQ(bed.values(x), Values{5});
}

TEST_P(Replay, ARecordingMayOutliveTheDevices) {
  Word value = 0;
  Recording survivor;
  {
    Testbed bed(GetParam());
    const auto x = bed.runtime().data(value);
    survivor = bed.runtime().record([&] { bed.add(bed.device(), x, 1); });
    for (int i = 0; i < 4; ++i) bed.runtime().launch(survivor);
  }
  EXPECT_EQ(value, 4U);
}

TEST(ReplayOnASimulatedDevice, UsesItsSequenceAndMovesTheDataOnce) {
  Values buffer(short_length);
  Testbed bed(Hardware::one_sim);
  const auto x = bed.runtime().data(std::span(buffer));
  const Recording body = bed.runtime().record([&] {
    for (int i = 0; i < 10; ++i) bed.add(bed.device(), x, 1);
  });
  for (int i = 0; i < 20; ++i) bed.runtime().launch(body);
  bed.runtime().wait();
  EXPECT_EQ(buffer, Values(short_length, 200));
  EXPECT_GE(bed.machine().replays.get(), 18);
  EXPECT_EQ(bed.machine().uploads.get(), 1);
  EXPECT_EQ(bed.machine().downloads.get(), 1);
}

INSTANTIATE_TEST_SUITE_P(, Replay,
                         testing::Values(Hardware::one_sim, Hardware::two_sims, Hardware::cuda,
                                         Hardware::opencl),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace plait::test
