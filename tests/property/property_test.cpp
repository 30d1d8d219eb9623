#include <deque>
#include <stdexcept>

#include "property/program.hpp"
#include "property/seeds.hpp"
#include "support/checks.hpp"

namespace plait::test {
namespace {

/// Ignores the predictions, so that free tasks go everywhere.
Policy scattering(std::uint64_t seed) {
  const auto calls = std::make_shared<sim::Counter>();
  return [calls, seed](const ReadyTask& /*task*/, std::span<const Candidate> candidates) {
    calls->add();
    return mix(seed, calls->get()) % candidates.size();
  };
}

/// Runs one program on each of `threads` threads, all on one runtime with random settings.
void run_programs(Hardware hardware, std::uint64_t seed, Style style, int threads = 1) {
  Random random(seed);
  const Config config{.cpu_workers = random.among({1U, 2U, 2U, 3U, 4U, 8U, 0U}),
                      .device_memory = style.roomy ? 0 : random.among<std::size_t>({0, 1024, 4096}),
                      .max_pending = random.among<std::size_t>({1, 16, 300, Config().max_pending}),
                      .policy = random.one_in(2) ? scattering(seed) : Policy()};
  style.device_memory = config.device_memory;
  style.has_company = threads > 1;
  Testbed testbed(hardware, config, seed);
  if (hardware == Hardware::one_sim || hardware == Hardware::two_sims)
    testbed.machine().specs.sequences = !random.one_in(3);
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

TEST_P(RandomPrograms, GiveTheSequentialResultWithRecordings) {
  check(30, {.tasks = 80, .longest_burst = 20, .looping = true});
}

TEST_P(RandomPrograms, GiveTheSequentialResultWithLongRecordings) {
  check(8, {.tasks = 800, .longest_burst = 300, .looping = true, .roomy = true});
}

TEST_P(RandomPrograms, GiveTheSequentialResultWithRecordingsOnSeveralThreads) {
  check(6, {.tasks = 80, .longest_burst = 20, .looping = true}, 3);
}

/// The model cannot say which tasks a failing device takes along, so the first error ends the run.
TEST(RandomProgramsOnAFailingDevice, EndWithAnErrorAndLeaveTheRuntimeUsable) {
  for_each_seed(40, [](std::uint64_t seed) {
    Random random(seed);
    const Style style{.tasks = 250,
                      .longest_burst = 40,
                      .device_memory = random.among<std::size_t>({0, 1024}),
                      .looping = random.one_in(3)};
    Testbed testbed(random.among({Hardware::one_sim, Hardware::two_sims}),
                    {.cpu_workers = 2, .device_memory = style.device_memory}, seed);
    const auto wait = [&] { testbed.runtime().wait(); };
    testbed.machine().fail(static_cast<long>(random.below(60)));
    try {
      Program(testbed, style, random.word()).run();
    } catch (const TaskError& error) {
      EXPECT_TRUE(mentions(error.what(), {"the simulated device has failed"}));
    } catch (const std::logic_error& difference) {
      // Dropping a handle cannot throw, so its loss is for the next wait to report.
      EXPECT_TRUE(throws_task_error(wait)) << difference.what();
    }
    static_cast<void>(throws_task_error(wait));
    const auto x = testbed.runtime().variable<Word>();
    testbed.fill(cpu, x, seed);
    wait();
    EXPECT_EQ(testbed.values(x), Values{seed});
  });
}

INSTANTIATE_TEST_SUITE_P(, RandomPrograms,
                         testing::Values(Hardware::cpu, Hardware::one_sim, Hardware::two_sims,
                                         Hardware::cuda, Hardware::opencl),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace plait::test
