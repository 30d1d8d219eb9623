#include "mpi/cluster_program.hpp"
#include "mpi/ranks.hpp"
#include "property/seeds.hpp"

namespace plait::test {
namespace {

void run_program(Hardware hardware, std::uint64_t seed, Style style) {
  // Each number of ranks gets other programs.
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  Random random(mix(mix(seed, 0), ranks));
  const Config config{.cpu_workers = random.among({1U, 1U, 2U, 3U, 0U}),
                      .device_memory = random.among<std::size_t>({0, 0, 4096, 200'000}),
                      .max_pending = random.among<std::size_t>({1, 300, Config().max_pending}),
                      .device_share = Share{}};
  style.device_memory = config.device_memory;
  const mpi::Options options{.cache = random.among<std::size_t>({0, 1, 20'000, 100'000})};
  auto runtime = std::make_shared<mpi::Runtime>(config, options);
  mpi::Communicator& world = runtime->world();
  Testbed testbed(std::move(runtime), hardware, seed);
  ClusterProgram program(testbed, world, style, random.word());
  EXPECT_NO_THROW(program.run());
}

class RandomClusterPrograms : public OnHardware {
 protected:
  static void check(std::uint64_t seeds, const Style& style) {
    for_each_seed(seeds * (GetParam() == Hardware::cpu ? 3 : 1) * (is_sanitised ? 1 : 3),
                  [&](std::uint64_t seed) { run_program(GetParam(), seed, style); });
  }
};

TEST_P(RandomClusterPrograms, GiveTheSequentialResult) {
  check(3, {.tasks = 200, .longest_burst = 20});
}

TEST_P(RandomClusterPrograms, GiveTheSequentialResultInLongRunsOfTasks) {
  check(1, {.tasks = 800, .longest_burst = 600});
}

TEST_P(RandomClusterPrograms, SkipExactlyWhatDependsOnAFailure) {
  check(2, {.tasks = 200, .longest_burst = 20, .throwing = true});
}

INSTANTIATE_TEST_SUITE_P(, RandomClusterPrograms,
                         testing::Values(Hardware::cpu, Hardware::two_sims, Hardware::cuda,
                                         Hardware::opencl),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace plait::test
