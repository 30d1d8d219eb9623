// Runs with OMP_PROC_BIND, and a place for each CPU.
#include <omp.h>

#include <algorithm>

#include <plait/plait.hpp>

#include "base/cpu_count.hpp"
#include "support/checks.hpp"
#include "support/process.hpp"

namespace plait::test {
namespace {

unsigned own_cpus() { return detail::count_cpus(detail::allowed_cpus()); }

TEST(OpenMpBinding, LeavesTheWorkersAllPlacesAndTheMainThreadItsOwn) {
  const auto places = static_cast<unsigned>(omp_get_num_places());
  if (places < 2 || own_cpus() != 1) GTEST_SKIP() << "OpenMP has not bound this thread";
  const Setting workers("PLAIT_CPU_WORKERS", nullptr);
  Runtime rt;
  EXPECT_EQ(rt.cpu_workers(), std::min(places, detail::cpu_quota().value_or(places)));
  for (const Place place : {cpu, io})
    rt.wait(rt.submit({.on = place}, [&] { EXPECT_EQ(own_cpus(), places); }));
  EXPECT_EQ(own_cpus(), 1U);
}

}  // namespace
}  // namespace plait::test
