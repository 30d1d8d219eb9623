// A build without MPI, in which a program is the only rank.
#include <plait/mpi.hpp>

#include "support/checks.hpp"

namespace plait::test {
namespace {

TEST(WithoutMpi, AProgramForAClusterRunsAsItsOnlyRank) {
  std::vector<int> values(4, 1);
  mpi::Runtime rt({.cpu_workers = 2});
  mpi::Communicator& world = rt.world();
  EXPECT_EQ(world.rank(), 0);
  EXPECT_EQ(world.size(), 1);
  const auto whole = world.data(0, std::span(values));
  const auto parts = whole.split(4);
  world.distribute(parts, mpi::block);
  world.scatter(whole, 0);
  for (const auto& part : parts)
    rt.submit(
        {.at = world.at(part)}, [](std::span<int> own) { ++own[0]; }, part.update());
  world.gather(whole, 0);
  world.replicate(whole);
  world.wait();
  EXPECT_EQ(values, std::vector(4, 2));
  EXPECT_EQ(world.owner(world.tiles<int>(4, 4, 2, 2)(1, 1)), 0);
}

TEST(WithoutMpi, OtherRanksAndMessagesAreRefused) {
  mpi::Runtime rt({.cpu_workers = 1});
  const auto x = rt.variable(1);
  EXPECT_TRUE(throws_error([&] { rt.world().own(x, 1); }, {"no rank 1 among 1"}));
  EXPECT_TRUE(throws_error([&] { rt.world().send(x, 0); }, {"needs a build with MPI"}));
}

}  // namespace
}  // namespace plait::test
