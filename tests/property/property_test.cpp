#include <deque>

#include "property/program.hpp"
#include "property/seeds.hpp"
#include "support/checks.hpp"

namespace plait::test {
namespace {

/// Runs one program on each of `threads` threads, all on one runtime with random settings.
void run_programs(Hardware hardware, std::uint64_t seed, Style style, int threads = 1) {
  Random random(seed);
  const Config config{.cpu_workers = random.among({1U, 2U, 2U, 3U, 4U, 8U, 0U}),
                      .device_memory = random.among<std::size_t>({0, 1024, 4096}),
                      .max_pending = random.among<std::size_t>({1, 16, 300, Config().max_pending})};
  style.device_memory = config.device_memory;
  style.has_company = threads > 1;
  Testbed testbed(hardware, config, seed);
  std::deque<Program> programs;
  for (int i = 0; i < threads; ++i) programs.emplace_back(testbed, style, random.word());
  on_threads(threads, [&](int i) { EXPECT_NO_THROW(programs[i].run()); });
}

class RandomPrograms : public OnHardware {
 protected:
  static void check(std::uint64_t seeds, const Style& style, int threads = 1) {
    for_each_seed(GetParam() == Hardware::cpu ? 3 * seeds : seeds,
                  [&](std::uint64_t seed) { run_programs(GetParam(), seed, style, threads); });
  }
};

TEST_P(RandomPrograms, GiveTheSequentialResult) { check(40, {.tasks = 250, .longest_burst = 20}); }

TEST_P(RandomPrograms, GiveTheSequentialResultInLongRunsOfTinyTasks) {
  check(3, {.tasks = 8000, .longest_burst = 5000});
}

TEST_P(RandomPrograms, SkipExactlyWhatDependsOnAFailure) {
  check(30, {.tasks = 250, .longest_burst = 20, .throwing = true});
}

TEST_P(RandomPrograms, GiveTheSequentialResultOnEachOfSeveralThreads) {
  check(10, {.tasks = 250, .longest_burst = 40}, 3);
}

INSTANTIATE_TEST_SUITE_P(, RandomPrograms,
                         testing::Values(Hardware::cpu, Hardware::one_sim, Hardware::two_sims,
                                         Hardware::cuda),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace plait::test
