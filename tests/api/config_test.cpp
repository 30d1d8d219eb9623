#include <sched.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include <plait/plait.hpp>

#include "base/cpu_count.hpp"
#include "sched/spread.hpp"
#include "support/checks.hpp"
#include "support/process.hpp"
#include "support/sim_backend.hpp"

namespace plait::test {
namespace {

TEST(Settings, TheConfigWinsOverTheEnvironment) {
  const Setting workers("PLAIT_CPU_WORKERS", "3");
  const Setting devices("PLAIT_MAX_DEVICES", "0");
  const sim::Machine machine({.devices = 2});
  EXPECT_EQ(Runtime().cpu_workers(), 3U);
  EXPECT_EQ(Runtime({.cpu_workers = 5}).cpu_workers(), 5U);
  EXPECT_EQ(Runtime().start(sim::backend()), 0U);
  EXPECT_EQ(Runtime({.max_devices = 1}).start(sim::backend()), 1U);
  EXPECT_EQ(Runtime({.max_devices = 9}).start(sim::backend()), 2U);
}

TEST(Settings, ABadValueNamesItsVariable) {
  for (const char* name : {"PLAIT_CPU_WORKERS", "PLAIT_MAX_DEVICES"})
    for (const char* value : {"many", "2x", "-3", "1.5", "99999999999999999999"}) {
      const Setting setting(name, value);
      EXPECT_TRUE(throws_error([] { Runtime(); }, {name, value}));
    }
}

TEST(Settings, EveryWorkerRunsTasks) {
  Runtime rt({.cpu_workers = 6});
  Meeting meeting(6);
  for (int i = 0; i < 6; ++i) rt.submit([&] { EXPECT_TRUE(meeting.attend()); });
  rt.wait();
}

TEST(Settings, TheWorkersFollowTheAffinityMask) {
  const Setting workers("PLAIT_CPU_WORKERS", nullptr);
  on_threads(1, [](int /*thread*/) {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    Runtime rt;
    EXPECT_EQ(rt.cpu_workers(), 1U);
    rt.wait(rt.submit([&] {
      cpu_set_t mine{};
      sched_getaffinity(0, sizeof mine, &mine);
      EXPECT_TRUE(CPU_EQUAL(&mine, &one));
    }));
  });
}

TEST(Settings, AWorkerThatMovesOffATakenCpuKeepsItsMask) {
  const detail::CpuMask before = detail::allowed_cpus();
  std::vector<detail::Worker> workers(2);
  workers[0].cpu = sched_getcpu();
  detail::move_to_free_cpu(workers[1], workers);
  EXPECT_NE(workers[1].cpu, detail::Worker::no_cpu);
  detail::leave_cpus(before);
  const detail::CpuMask after = detail::allowed_cpus();
  EXPECT_TRUE(CPU_EQUAL_S(sizeof after, before.data(), after.data()));
}

TEST(Settings, ThereIsOneWorkerPerUsableCpuByDefault) {
  const Setting workers("PLAIT_CPU_WORKERS", nullptr);
  EXPECT_EQ(Runtime().cpu_workers(), detail::usable_cpus());
}

/// A mock /proc and /sys.
class Quota : public testing::Test {
 protected:
  void put(const std::string& path, const char* text) const {
    std::filesystem::create_directories(std::filesystem::path(root_ + path).parent_path());
    std::ofstream(root_ + path) << text;
  }
  /// 0 for none.
  [[nodiscard]] unsigned quota() const { return detail::cpu_quota(root_).value_or(0); }

 private:
  TempFolder folder_;
  std::string root_ = folder_.path();
};

TEST_F(Quota, IsRoundedUp) {
  put("/proc/self/cgroup", "0::/\n");
  put("/sys/fs/cgroup/cpu.max", "250000 100000\n");
  EXPECT_EQ(quota(), 3U);
}

TEST_F(Quota, IsTheTightestAmongTheGroupAndItsAncestors) {
  put("/proc/self/cgroup", "0::/pods/job/step\n");
  put("/sys/fs/cgroup/pods/cpu.max", "800000 100000\n");
  put("/sys/fs/cgroup/pods/job/cpu.max", "200000 100000\n");
  put("/sys/fs/cgroup/pods/job/step/cpu.max", "max 100000\n");
  EXPECT_EQ(quota(), 2U);
}

TEST_F(Quota, OfVersionOneIsFoundAtTheMountPointOfAContainer) {
  put("/proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/1f\n");
  put("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000\n");
  put("/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  put("/sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "100000\n");
  put("/sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(quota(), 4U);
}

TEST_F(Quota, IsAbsentIfTheFilesAreMissingUnlimitedOrGarbled) {
  EXPECT_EQ(quota(), 0U);
  put("/proc/self/cgroup", "1:cpu:/\n0::/\n");
  put("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  for (const char* text : {"max 100000\n", "", "100000", "100000 0\n", "what"}) {
    put("/sys/fs/cgroup/cpu.max", text);
    EXPECT_EQ(quota(), 0U) << text;
  }
}

}  // namespace
}  // namespace plait::test
