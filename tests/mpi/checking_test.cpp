// PLAIT_CHECK and the watchdog in a cluster.
#include "mpi/ranks.hpp"
#include "support/can_rehearse.h"
#include "support/reports.hpp"

namespace plait::test {
namespace {

TEST(Checking, ReportsOneRanksMistakeOnAll) {
  if (can_rehearse() == 0) GTEST_SKIP() << WHY_NO_REHEARSAL;
  Ranks bed({}, {.cpu_workers = 1, .check = 1});
  const auto from = bed.filled(1, 5).named("from");
  const auto to = bed.filled(2, 0);
  bed.copy(cpu, from, to);
  bed.rt.wait();
  bed.rt.submit([](std::span<Word> input, std::span<Word> /*output*/) { ++input[0]; },
                from.access(Mode::read), to.update());
  EXPECT_TRUE(
      throws_task_error([&] { bed.rt.wait(); }, {"checking_test.cpp:", "writes to 'from'"}));
}

/// What the ranks write to standard error while they run the program under PLAIT_CHECK.
std::string remarks_on(const std::function<void(Ranks&)>& program, int check = 1) {
  testing::internal::CaptureStderr();
  {
    Ranks bed({}, {.cpu_workers = 1, .check = check});
    program(bed);
  }
  return testing::internal::GetCapturedStderr();
}

int own_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

void read_on_rank_1(Ranks& bed, const Data<int>& data) {
  bed.rt.submit({.name = "reader", .at = bed.world.at(1)}, no_kernel, data.read());
}

TEST(Checking, ReportsDataWithoutAnOwnerThatDiffersBetweenTheRanks) {
  for (const bool waits : {false, true}) {
    const std::string remarks = remarks_on([&](Ranks& bed) {
      const auto step = bed.rt.variable(1).named("step");
      // So many that only some are weighed.
      for (int i = 0; i < 1500; ++i) read_on_rank_1(bed, step);
      if (bed.rank == 3) *bed.rt.acquire(step.write()) = 2;
      for (int i = 0; i < 500; ++i) read_on_rank_1(bed, step);
      if (waits) bed.rt.wait();
      read_on_rank_1(bed, step);
    });
    EXPECT_EQ(std::ranges::count(remarks, '\n'), own_rank() == 0 ? 1 : 0) << remarks;
    if (own_rank() != 0) continue;
    EXPECT_TRUE(mentions(remarks, {"'reader' (", "checking_test.cpp:", "reads 'step'", "differs"}));
  }
}

TEST(Checking, ReportsEachHandleThatDiffers) {
  const std::string remarks = remarks_on([](Ranks& bed) {
    for (const char* name : {"meant", "mistaken"})
      read_on_rank_1(bed, bed.rt.variable(bed.rank).named(name));
  });
  EXPECT_EQ(std::ranges::count(remarks, '\n'), own_rank() == 0 ? 2 : 0) << remarks;
}

TEST(Checking, HasNothingToSayOfHowRanksKeepOrListDataWithoutAnOwner) {
  const auto program = [](Ranks& bed) {
    const auto own = static_cast<std::size_t>(bed.rank);
    std::vector<int> ones(std::size_t{3000} * 8, 1);
    const auto strided = bed.rt.data(MatrixView<int>(ones.data(), 4, 3000, 4 + own));
    // No page is mapped so low.
    const int there = 1;
    const auto absent =
        bed.rt.data(std::span(own == 1 ? &there : reinterpret_cast<const int*>(4096), 1));
    bed.rt.submit({.at = bed.world.at(1)}, no_kernel, strided.read(), absent.read());
    bed.rt.wait();

    const auto x = bed.world.own(bed.rt.variable(0), 1);
    bed.rt.submit(no_kernel, std::vector(own == 1 ? 1 : 0, strided.read()), x.update());
    bed.rt.wait();
  };
  EXPECT_EQ(remarks_on(program), "");
}

TEST(Checking, HasNothingToSayOfDataThatIsScatteredOrHasAValueOnOneRank) {
  const auto program = [](Ranks& bed) {
    const auto scattered = bed.rt.variable(bed.rank);
    bed.world.scatter(scattered, 2);
    read_on_rank_1(bed, scattered);
    read_on_rank_1(bed, bed.rank == 1 ? bed.rt.variable(7) : bed.rt.variable<int>());
    read_on_rank_1(bed, bed.world.own(bed.rt.variable(bed.rank), 3));
    bed.rt.wait();
  };
  EXPECT_EQ(remarks_on(program), "");
  EXPECT_EQ(remarks_on(program, own_rank() % 2), "") << "with only some ranks checking";
}

TEST(Checking, ReportsAJobWhoseRanksShareNothing) {
  const std::string remarks = remarks_on([](Ranks& bed) {
    const auto x = bed.rt.variable(1);
    bed.rt.submit(no_kernel, x.update());
    bed.world.gather(x, 0);
  });
  EXPECT_EQ(remarks.find("no task used data with an owner") != std::string::npos, own_rank() == 0)
      << remarks;
}

TEST(Checking, ReportsASumThatTheProgramZeroesAndDoesNotRepeatItAtTheEnd) {
  if (can_rehearse() == 0) GTEST_SKIP() << WHY_NO_REHEARSAL;
  int total = 0;
  const std::string remarks = remarks_on([&](Ranks& bed) {
    const auto sum = bed.rt.data(total).named("sum").reduce_with(0, std::plus{});
    const auto round = [&] {
      total = 0;
      for (int rank = 0; rank < bed.world.size(); ++rank)
        bed.rt.submit({.at = bed.world.at(rank)}, increment, sum.reduce());
      return *bed.rt.acquire(sum.read());
    };
    EXPECT_EQ(round(), bed.world.size());
    bed.rt.drain();
    EXPECT_TRUE(throws_task_error(round, {"the program has changed 'sum'"}));
  });
  EXPECT_EQ(remarks.find("no wait() saw"), std::string::npos) << remarks;
}

TEST(Checking, TheWatchdogNamesTheRankThatIsAwaited) {
  Beacon has_reported;
  Ranks bed;
  Reports reports(bed.rt);
  const auto from = bed.filled(1, 5).named("from");
  bed.rt.submit([&](std::span<Word> /*late*/) { has_reported.await(); }, from.update());
  bed.copy(cpu, from, bed.filled(2, 0));
  if (bed.rank == 2) {
    EXPECT_TRUE(reports.come_to_say({"on rank 2", "of 'from' waits for rank 1 to send it"}));
    has_reported.raise();
  }
  bed.rt.wait();
}

}  // namespace
}  // namespace plait::test
