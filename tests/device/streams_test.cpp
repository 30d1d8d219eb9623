// Devices that a layer above starts by hand, with a fixed number of streams.
#include <array>
#include <atomic>
#include <set>
#include <thread>

#include <plait/plait.hpp>

#include "runtime/core.hpp"
#include "sched/driver.hpp"
#include "support/testbed.hpp"

namespace plait::test {
namespace {

class StartedByHand : public testing::Test {
 protected:
  StartedByHand() { detail::Devices::seal(family); }

  Testbed bed{Hardware::two_sims, {.cpu_workers = 8}};
  Runtime& rt = bed.runtime();
  detail::Devices& devices = detail::core_of(rt).executor.devices;
  detail::Family& family = devices.family(sim::backend());
};

TEST_F(StartedByHand, ADeviceIsTheOnlyOneOfItsFamilyThatRuns) {
  EXPECT_EQ(devices.list(family).devices.size(), 2U);
  const detail::Driver* driver = devices.start(family, 1, {.capacity = 4096});
  ASSERT_NE(driver, nullptr);
  EXPECT_EQ(driver->facts.capacity, 4096U);
  int ran_on = ran_on_cpu;
  bed.submit({}, {.impls = Impls::device_only, .ran_on = &ran_on}, {});
  rt.wait();
  EXPECT_EQ(ran_on, 1);
  EXPECT_EQ(bed.machine().opens.get(), 1);
  EXPECT_EQ(devices.start(family, 2, {}), nullptr);
}

TEST_F(StartedByHand, KernelsInOneStreamNeverOverlap) {
  devices.start(family, 0, {.streams = 1});
  int unguarded = 0;
  std::set<sim::Context*> contexts;
  for (int i = 0; i < 300; ++i) {
    rt.submit({.priority = i % 3}, sim::impl([&](sim::Context& context) {
                contexts.insert(&context);
                context.enqueue([&] { ++unguarded; });
              }));
  }
  rt.wait();
  EXPECT_EQ(unguarded, 300);
  EXPECT_EQ(contexts.size(), 1U);
}

TEST_F(StartedByHand, ATaskRunsInTheStreamThatItNames) {
  devices.start(family, 0, {.streams = 3});
  std::array<std::atomic<std::thread::id>, 3> threads{};
  std::array<int, 3> counts{};
  Place place = sim::device(0);
  for (int i = 0; i < 300; ++i) {
    place.stream = static_cast<short>(i % 3);
    rt.submit({.on = place}, sim::impl([&, stream = i % 3](sim::Context& context) {
                context.enqueue([&, stream] {
                  const auto before = threads[stream].exchange(std::this_thread::get_id());
                  counts[stream] += before == std::thread::id() || before == threads[stream];
                });
              }));
  }
  rt.wait();
  EXPECT_EQ(counts, (std::array{100, 100, 100}));
  EXPECT_EQ(std::set<std::thread::id>(threads.begin(), threads.end()).size(), 3U);

  place.stream = 3;
  EXPECT_THROW(bed.submit({.on = place}, {}, {}), Error);
}

}  // namespace
}  // namespace plait::test
