// Who runs a task, who has a value, and how both change.
#include <numeric>

#include "mpi/ranks.hpp"

namespace plait::test {
namespace {

using enum Mode;

std::string owners_of(mpi::Communicator& world, const auto& parts) {
  std::string digits;
  for (const auto& part : parts) digits += std::to_string(world.owner(part));
  return digits;
}

TEST(Tasks, RunOnTheOwnerOfWhatTheyWrite) {
  Ranks bed;
  const auto in = bed.filled(1, 5, large);
  const auto out = bed.filled(2, 1);
  for (const Mode mode : {write, update, commute})
    EXPECT_EQ(bed.who_runs({{in, read}, {out, mode}}), "2");
  EXPECT_EQ(bed.values(out), Values{15});
}

TEST(Tasks, RunOnTheRankThatOwnsMostOfTheirOutputsOrElseOfTheirInputs) {
  Ranks bed;
  const auto small = bed.filled(0, 0, 3);
  const auto first = bed.filled(3, 0, 2);
  const auto second = bed.filled(3, 0, 2);
  EXPECT_EQ(bed.who_runs({{first, update}, {small, update}}), "0");
  EXPECT_EQ(bed.who_runs({{small, update}, {first, update}, {second, update}}), "3");
  EXPECT_EQ(bed.who_runs({{first, read}, {small, read}}), "0");
  EXPECT_EQ(bed.who_runs({{small, scratch}, {first, read}}), "3");
}

TEST(Tasks, RunOnEveryRankIfNoneOfTheirDataHasAnOwner) {
  Ranks bed;
  const auto owned = bed.filled(1, 0);
  EXPECT_EQ(bed.who_runs({{bed.rt.variable<Word>(), write}}), "0123");
  EXPECT_EQ(bed.who_runs({}), "0123");
}

TEST(Tasks, RunWhereTheyAreToldToAndSendTheirResultsToTheOwner) {
  Ranks bed;
  Word value = 0;
  const auto x = bed.world.own(bed.rt.data(value), 1);
  const auto y = bed.filled(2, 7);
  EXPECT_EQ(bed.who_runs({{y, read}, {x, update}}, bed.world.at(3)), "3");
  EXPECT_EQ(bed.who_runs({{y, read}, {x, update}}, bed.world.at(y)), "2");
  EXPECT_EQ(bed.who_runs({}, bed.world.at(0)), "0");
  EXPECT_EQ(bed.world.owner(x), 1);
  EXPECT_TRUE(bed.rank != 1 || value == 14) << value;
}

TEST(Tasks, GiveEveryRankWhatTheyWriteToDataWithoutAnOwner) {
  Ranks bed;
  Values everywhere(large);
  EXPECT_EQ(
      bed.who_runs({{bed.filled(2, 9, large), read}, {bed.rt.data(std::span(everywhere)), write}}),
      "2");
  EXPECT_EQ(everywhere, Values(large, 9));
}

TEST(Tasks, ComeAfterTasksOfOtherRanks) {
  Ranks bed;
  const Beacon ended;
  const auto slow = [&] {
    linger();
    ended.raise();
  };
  const Task first = bed.rt.submit({.at = bed.world.at(1)}, slow);
  bed.rt.submit({.after = {first}, .at = bed.world.at(2)}, [&] { EXPECT_GE(ended.get(), 1); });
  bed.rt.submit({.after = {first}}, [&] { EXPECT_GE(ended.get(), 1); });
  bed.rt.wait(bed.rt.submit({.after = {first}, .at = bed.world.at(3)}, slow));
  EXPECT_EQ(ended.get(), 2);
  bed.rt.wait();
}

TEST(Distributions, DealOutPartsInBlocksOrInTurns) {
  Ranks bed;
  const auto parts = bed.rt.vector<Word>(100).split(10);
  bed.world.distribute(parts, mpi::block);
  EXPECT_EQ(owners_of(bed.world, parts), "0001122233");
  bed.world.distribute(parts, mpi::block_cyclic());
  EXPECT_EQ(owners_of(bed.world, parts), "0123012301");
  bed.world.distribute(parts, mpi::block_cyclic(2));
  EXPECT_EQ(owners_of(bed.world, parts), "0011223300");
}

TEST(Distributions, DealOutTilesOverAGrid) {
  Ranks bed;
  const auto tiles = bed.world.tiles<Word>(5, 6, 2, 2);
  EXPECT_EQ(owners_of(bed.world, tiles), "020131020");
  EXPECT_EQ(tiles(2, 2).rows(), 1U);
  bed.world.distribute(tiles, {.rows = 1});
  EXPECT_EQ(owners_of(bed.world, tiles), "000111222");
}

TEST(Values, MigrateToANewOwnerAndThenToEveryRank) {
  Ranks bed;
  Values values(large, bed.rank);
  const auto x = bed.world.own(bed.rt.data(std::span(values)), 1);
  bed.add(cpu, x, 10);
  bed.world.own(x, 3);
  EXPECT_EQ(bed.who_runs({{x, update}}), "3");
  EXPECT_TRUE(bed.rank != 3 || values == Values(large, 11));
  bed.world.replicate(x);
  EXPECT_EQ(bed.world.owner(x), mpi::every_rank);
  EXPECT_EQ(bed.who_runs({{x, update}}), "0123");
  EXPECT_EQ(values, Values(large, 11));
}

TEST(Values, AreScatteredGatheredAndBroadcast) {
  Ranks bed;
  Values values(8);
  if (bed.rank == 2) std::iota(values.begin(), values.end(), 0);
  const auto x = bed.rt.data(std::span(values));
  const auto parts = x.split(4);
  bed.world.distribute(parts, mpi::block);
  bed.world.scatter(x, 2);
  for (const auto& part : parts) bed.add(cpu, part, 10);
  bed.world.gather(x, 1);
  bed.rt.wait();
  const Values expected{10, 11, 12, 13, 14, 15, 16, 17};
  EXPECT_EQ(values == expected, bed.rank == 1);
  bed.world.broadcast(x);
  bed.rt.wait();
  EXPECT_EQ(values, expected);

  values.assign(8, bed.rank);
  bed.world.broadcast(x, 3);
  bed.rt.wait();
  EXPECT_EQ(values, Values(8, 3));
}

TEST(Values, AreSentAgainAfterAWaitSinceTheOwnerMayHaveChangedThem) {
  Ranks bed;
  Word value = 1;
  const auto x = bed.world.own(bed.rt.data(value), 0);
  EXPECT_EQ(bed.values(x), Values{1});
  bed.rt.wait();
  if (bed.rank == 0) value = 2;
  EXPECT_EQ(bed.values(x), Values{2});
}

TEST(Values, StayWithTheirOwnerWhenTheCommunicatorGoes) {
  Ranks bed;
  Word value = 1;
  const auto x = bed.rt.data(value);
  {
    mpi::Communicator all(bed.rt, MPI_COMM_WORLD);
    bed.add(cpu, all.own(x, 2), 4);
  }
  if (bed.rank == 2)
    EXPECT_EQ(bed.values(x), Values{5});
  else
    EXPECT_TRUE(throws_error([&] { bed.values(x); }, {"never written"}));
}

/// Each rank adds its part of 1, 2, 4, 8, times the factor.
void reduce_everywhere(Ranks& bed, const AnyData& sum, Word factor = 1) {
  for (int rank = 0; rank < 4; ++rank)
    bed.submit({.on = cpu, .at = bed.world.at(rank)}, {.recipe = {.constant = factor << rank}},
               {{sum, reduce}});
}

TEST(Reductions, RunWhereTheirInputsAreAndCountTheOldValueOnce) {
  Ranks bed;
  for (const int owner : {0, 3, mpi::every_rank}) {
    Word total = 100;
    const auto sum = bed.world.own(bed.rt.data(total).reduce_with(0, std::plus{}), owner);
    EXPECT_EQ(bed.who_runs({{bed.filled(1, 20), read}, {sum, reduce}}), "1");
    reduce_everywhere(bed, sum);
    EXPECT_EQ(bed.values(sum), Values{135});
  }
}

TEST(Reductions, ThatAreOpenTogetherKeepApart) {
  Ranks bed;
  Values totals(3);
  {
    std::vector<Data<Word>> sums;
    for (Word& total : totals) sums.push_back(bed.rt.data(total).reduce_with(0, std::plus{}));
    for (Word i = 0; i < 3; ++i)
      bed.submit({.on = cpu, .at = bed.world.at(1)}, {.recipe = {.constant = i + 1}},
                 {{sums[i], reduce}});
    if (bed.rank % 2 == 0) std::reverse(sums.begin(), sums.end());
    bed.rt.wait();
  }
  EXPECT_EQ(totals, (Values{1, 2, 3}));
}

TEST(Reductions, EndWhenTheHandleGoes) {
  Ranks bed;
  Word total = 0;
  reduce_everywhere(bed, bed.rt.data(total).reduce_with(0, std::plus{}));
  EXPECT_EQ(total, 15U);
}

TEST(Reductions, EndWhenTheHandleGoesOnOneRankOnly) {
  Ranks bed;
  const auto other = bed.filled(0, 7);
  Word total = 0;
  Data<Word> sum = bed.rt.data(total).reduce_with(0, std::plus{});
  reduce_everywhere(bed, sum);
  if (bed.rank == 0) sum = {};
  EXPECT_EQ(bed.values(other), Values{7});
  bed.rt.wait();
  EXPECT_EQ(total, 15U);
}

TEST(Reductions, StartFromTheIdentityInAWholeOrAPartWithoutAValue) {
  Ranks bed;
  const auto whole = bed.rt.vector<Word>(4).reduce_with(0, std::plus{});
  const auto parts = whole.split(2);
  bed.world.distribute(parts, mpi::block);
  reduce_everywhere(bed, whole);
  EXPECT_EQ(bed.values(whole), Values(4, 15));

  bed.world.own(whole, 3).invalidate();
  reduce_everywhere(bed, parts[0], 2);
  reduce_everywhere(bed, parts[1], 3);
  EXPECT_EQ(bed.values(whole), (Values{30, 30, 45, 45}));
}

TEST(Communicators, WorkSideBySide) {
  Ranks bed;
  const Split rows(bed.rank / 2);
  const Split cols(bed.rank % 2);
  mpi::Communicator row(bed.rt, rows.comm);
  mpi::Communicator col(bed.rt, cols.comm);
  EXPECT_EQ(row.size(), 2);
  EXPECT_EQ(col.rank(), bed.rank / 2);
  Word in_row = 10 * bed.rank;
  Word in_col = 100 * bed.rank;
  const auto x = row.own(bed.rt.data(in_row), 1);
  const auto y = col.own(bed.rt.data(in_col), 1);
  const auto z = bed.filled(3, 0);
  // Each communicator has a sequence of its own.
  for (int i = 0; i <= bed.rank / 2; ++i)
    bed.submit({.at = row.at(0)}, {{.constant = 1}, Impls::cpu_only}, {{x, update}});
  bed.add(cpu, y, 5);
  bed.add(cpu, z, 6);
  EXPECT_EQ(bed.values(x), Values{bed.rank < 2 ? 11U : 32U});
  if (bed.rank < 2) row.wait();
  EXPECT_EQ(bed.values(y), Values{bed.rank % 2 == 0 ? 205U : 305U});
  EXPECT_EQ(bed.values(z), Values{6});
  bed.rt.wait();
}

TEST(Communicators, LeaveOutTheRanksThatDoNotUsePlait) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const Split users(rank == 0 ? MPI_UNDEFINED : 0);
  if (rank == 0) {
    EXPECT_TRUE(throws_error([&] { mpi::Runtime rt(users.comm); }, {"not in the communicator"}));
    return;
  }
  mpi::Runtime rt(users.comm, {.cpu_workers = 1});
  EXPECT_EQ(rt.world().size(), 3);
  EXPECT_EQ(*rt.acquire(rt.world().own(rt.variable(rank), 2).read()), 3);
}

TEST(Communicators, OfTwoRuntimesAndOfTheProgramKeepTheirMessagesApart) {
  MPI_Request request = MPI_REQUEST_NULL;
  int own = -1;
  MPI_Irecv(&own, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  Ranks first;
  Ranks second;
  const auto x = first.filled(0, 1);
  const auto y = second.filled(0, 2);
  first.world.broadcast(x);
  EXPECT_EQ(second.values(y), Values{2});
  EXPECT_EQ(first.values(x), Values{1});
  MPI_Send(&first.rank, 1, MPI_INT, (first.rank + 1) % 4, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(own, (first.rank + 3) % 4);
}

}  // namespace
}  // namespace plait::test
