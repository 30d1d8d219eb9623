// Tasks that fail on one rank, and misuse.
#include <stdexcept>

#include "mpi/ranks.hpp"

namespace plait::test {
namespace {

using enum Mode;

Task throw_into(Ranks& bed, const AnyData& data, Mode mode = update, Rank at = {}) {
  return bed.submit({.name = "culprit", .on = cpu, .at = at}, {.throws = true}, {{data, mode}});
}

testing::AssertionResult wait_throws(Ranks& bed, Words words) {
  return throws_task_error([&] { bed.rt.wait(); }, words);
}

TEST(Failures, ReachEveryRankOnceAndSkipOnlyWhatDependsOnThem) {
  Ranks bed;
  for (const std::size_t size : {std::size_t{1}, large}) {
    const auto bad = bed.filled(2, 1, size);
    const auto dependent = bed.filled(0, 2, size);
    const auto independent = bed.filled(1, 3, size);
    throw_into(bed, bad);
    bed.copy(cpu, bad, dependent);
    int ran_on = 0;
    bed.submit({.on = cpu, .at = bed.world.at(3)}, {.ran_on = &ran_on}, {{dependent, read}});
    bed.submit({.on = cpu, .at = bed.world.at(2)}, {{.constant = 1}}, {{independent, update}});
    EXPECT_TRUE(wait_throws(bed, {"'culprit'", "told to throw", bed.rank == 2 ? "" : "on rank 2"}));
    EXPECT_EQ(ran_on, 0);
    bed.rt.wait();
    EXPECT_EQ(bed.values(independent), Values(size, 4));
    bed.copy(cpu, independent, bad);
    EXPECT_EQ(bed.values(bad), Values(size, 4));
  }
}

TEST(Failures, KeepTheirCauseOnTheirOwnRank) {
  Ranks bed;
  for (const int rank : {1, 3})
    bed.rt.submit({.at = bed.world.at(rank)},
                  [=] { throw std::range_error(std::to_string(rank)); });
  try {
    bed.rt.drain();
    ADD_FAILURE() << "nothing was thrown";
  } catch (const TaskError& error) {
    if (bed.rank % 2 == 1)
      EXPECT_THROW(std::rethrow_exception(error.cause()), std::range_error);
    else
      EXPECT_TRUE(throws_error([&] { std::rethrow_exception(error.cause()); }, {"on rank 1"}));
  }
}

TEST(Failures, WithALongTextStillArrive) {
  Ranks bed;
  const auto x = bed.filled(0, 0);
  bed.rt.submit([](std::span<Word>) { throw std::runtime_error(std::string(100'000, 'x')); },
                x.update());
  bed.world.broadcast(x);
  EXPECT_TRUE(wait_throws(bed, {std::string(1000, 'x')}));
}

TEST(Failures, MakeAcquireAndTheWaitForATaskThrowOnEveryRank) {
  Ranks bed;
  const auto x = bed.filled(1, 0).named("x");
  const Task task = throw_into(bed, x);
  EXPECT_TRUE(throws_task_error([&] { bed.rt.wait(task); }, {"'culprit'"}));
  EXPECT_TRUE(throws_task_error([&] { bed.values(x); }, {"'x' has no value", "'culprit'"}));
  EXPECT_TRUE(wait_throws(bed, {"'culprit'"}));
}

TEST(Failures, OfOneContributorSpoilTheReductionOnEveryRank) {
  Ranks bed;
  for (const int owner : {0, mpi::every_rank}) {
    const auto sum = bed.world.own(bed.rt.variable<Word>(0).reduce_with(0, std::plus{}), owner);
    for (int rank = 0; rank < 3; ++rank)
      bed.submit({.on = cpu, .at = bed.world.at(rank)}, {}, {{sum, reduce}});
    throw_into(bed, sum, reduce, bed.world.at(3));
    EXPECT_TRUE(throws_task_error([&] { bed.values(sum); }, {"'culprit'"}));
    EXPECT_TRUE(wait_throws(bed, {"'culprit'"}));
  }
}

TEST(Failures, LeaveNoTraceInACopyOnceTheValueIsGoodAgain) {
  Ranks bed;
  const auto x = bed.filled(0, 0, 6);
  throw_into(bed, x, update, bed.world.at(1));
  bed.fill(cpu, x, 1);
  int ran_on = 0;
  bed.submit({.on = cpu, .at = bed.world.at(1)}, {.ran_on = &ran_on},
             {{x.split(2)[0], read}, {x.split(3)[2], read}});
  EXPECT_TRUE(wait_throws(bed, {"'culprit'"}));
  EXPECT_EQ(ran_on == ran_on_cpu, bed.rank == 1);
}

TEST(Failures, InAStaleCopyDoNotSpreadWhenPartsOutliveTheirWhole) {
  Ranks bed;
  Values values(2);
  Vector<Word> whole = bed.rt.data(std::span(values));
  const auto parts = whole.split(2);
  bed.world.distribute(parts, mpi::block_cyclic());
  throw_into(bed, parts[1], update, bed.world.at(0));
  bed.fill(cpu, parts[1], 1);
  whole = {};
  bed.add(cpu, parts[0], 5);
  EXPECT_EQ(bed.values(parts[0]), Values{5});
  EXPECT_TRUE(wait_throws(bed, {"'culprit'"}));
}

TEST(Failures, OfADeviceReachTheRanksThatNeedItsData) {
  Ranks bed({}, {.cpu_workers = 1}, Hardware::one_sim);
  const auto x = bed.filled(1, 0);
  if (bed.rank == 1) bed.machine().fail();
  bed.add(bed.device(), x, 1);
  bed.world.broadcast(x);
  EXPECT_TRUE(wait_throws(bed, {"the simulated device has failed"}));
}

TEST(Cancelling, SkipsDependentTasksOnOtherRanksAndIsNoError) {
  Ranks bed;
  const auto x = bed.filled(0, 1);
  const Group group = bed.rt.group();
  if (bed.rank == 0) bed.rt.cancel(group);
  bed.submit({.on = cpu, .group = group}, {}, {{x, update}});
  EXPECT_EQ(bed.who_runs({{x, read}}, bed.world.at(1)), "");
}

TEST(Misuse, ThatOnlyOneRankCanSeeFailsTheTaskAndKeepsTheRanksInStep) {
  Ranks bed;
  const auto good = bed.filled(0, 4);
  const auto blank = bed.world.own(bed.rt.vector<Word>(1).named("blank"), 1);
  bed.copy(cpu, blank, bed.filled(2, 0));
  EXPECT_TRUE(wait_throws(bed, {"'blank'", "never written"}));

  bed.submit({.on = cpu, .at = bed.world.at(3)}, {}, {{bed.filled(2, 0), reduce}});
  EXPECT_TRUE(wait_throws(bed, {"reduce_with()"}));

  bed.submit({.on = bed.device(5)}, {}, {{bed.filled(2, 0), update}});
  EXPECT_TRUE(wait_throws(bed, {"failed: it cannot run"}));

  bed.world.gather(bed.world.own(bed.rt.variable(std::string("text")).named("text"), 1), 2);
  EXPECT_TRUE(wait_throws(bed, {"'text'", "trivially copyable"}));

  const Word constant = 1;
  bed.world.gather(bed.world.own(bed.rt.data(constant), 1), 2);
  EXPECT_TRUE(wait_throws(bed, {"registered it as const"}));
  EXPECT_EQ(bed.values(good), Values{4});
}

TEST(Misuse, OfDataWithoutAValueMakesAcquireThrowOnEveryRank) {
  Ranks bed;
  const auto x = bed.filled(1, 0).named("x");
  x.invalidate();
  EXPECT_TRUE(throws_error([&] { bed.values(x); }, {"'x'", "invalidated"}));
  bed.rt.wait();
}

TEST(Misuse, OfRanksAndGridsIsRefused) {
  Ranks bed;
  auto& world = bed.world;
  const auto x = bed.rt.variable<Word>(1);
  Word word = 0;
  const std::function<void()> calls[] = {
      [&] { world.own(x, 4); },       [&] { world.own(x, -2); },
      [&] { world.gather(x, -1); },   [&] { world.scatter(x, 4); },
      [&] { world.broadcast(x, 4); }, [&] { world.send(x, 4); },
      [&] { world.receive(x, -1); },  [&] { world.data(4, std::span(&word, 1)); },
      [&] { (void)world.at(4); }};
  for (const auto& call : calls) EXPECT_TRUE(throws_error(call, {"no rank", "among 4"}));
  EXPECT_TRUE(throws_error([&] { (void)world.at(x); }, {"no owner"}));
  EXPECT_TRUE(throws_error([&] { world.own(Data<Word>(), 0); }, {"own()", "empty handle"}));
  EXPECT_TRUE(throws_error([&] { world.tiles<Word>(4, 4, 2, 2, {3, 2}); }, {"3 by 2", "4 ranks"}));
  EXPECT_TRUE(throws_error([&] { world.tiles<Word>(4, 4, 0, 2); }, {"above zero"}));
  EXPECT_TRUE(throws_error([] { mpi::block_cyclic(0); }, {"at least one"}));
}

TEST(Misuse, OfCutsIsRefused) {
  Ranks bed;
  const auto x = bed.rt.vector<Word>(6).named("x");
  const auto halves = x.split(2);
  const auto thirds = x.split(3);
  bed.world.distribute(halves, mpi::block);
  EXPECT_TRUE(throws_error([&] { (void)bed.world.owner(x); }, {"'x' has no single owner"}));
  EXPECT_TRUE(throws_error([&] { bed.fill(cpu, thirds[1], 0); }, {"another cut", "no value"}));
  bed.fill(cpu, x, 1);
  EXPECT_TRUE(throws_error([&] { thirds[1].invalidate(); }, {"invalidate()", "another cut"}));
  EXPECT_TRUE(throws_error([&] { bed.world.scatter(thirds[1], 0); }, {"scatter()", "another cut"}));
  const auto some = bed.world.own(x, 1).partition({x.view().first(2)});
  EXPECT_TRUE(throws_error([&] { bed.world.own(some[0], 2); }, {"does not cover 'x'"}));
  EXPECT_EQ(bed.values(x), Values(6, 1));
  bed.rt.wait();
}

TEST(Misuse, OfDistributedDataInTasksRecordingsAndMessagesIsRefused) {
  Ranks bed;
  const auto x = bed.filled(1, 5).named("x");
  bed.rt.submit([&] {
    EXPECT_TRUE(throws_error([&] { bed.add(cpu, x, 1); }, {"only the program's own thread"}));
    EXPECT_TRUE(throws_error([&] { bed.world.own(x, 2); }, {"only the program's own thread"}));
    EXPECT_TRUE(throws_error([&] { bed.world.wait(); }, {"a task called wait()"}));
  });
  const Recording recording = bed.rt.record([&] {
    bed.add(cpu, x, 1);
    EXPECT_TRUE(throws_error([&] { bed.world.gather(x, 0); }, {"gather()", "recording"}));
  });
  EXPECT_TRUE(throws_error([&] { bed.rt.launch(recording); }, {"'x'", "distributed"}));
  EXPECT_TRUE(throws_error([&] { bed.world.send(x, 0); }, {"'x'", "travels by itself"}));
  bed.rt.wait();
  EXPECT_EQ(bed.values(x), Values{5});
}

TEST(Misuse, OfSeveralCommunicatorsIsRefused) {
  Ranks bed;
  const auto x = bed.filled(1, 5).named("x");
  Rank gone;
  {
    mpi::Communicator other(bed.rt, MPI_COMM_WORLD);
    const auto y = other.own(bed.rt.vector<Word>(1), 0);
    gone = other.at(0);
    EXPECT_TRUE(throws_error([&] { bed.copy(cpu, x, y); }, {"two communicators"}));
    EXPECT_TRUE(throws_error([&] { other.own(x, 0); }, {"'x'", "another communicator"}));
    EXPECT_TRUE(throws_error([&] { (void)other.owner(x); }, {"'x'", "another communicator"}));
  }
  EXPECT_TRUE(throws_error([&] { bed.rt.submit({.at = gone}, no_kernel); }, {"is gone"}));
  EXPECT_EQ(bed.values(x), Values{5});
}

TEST(Misuse, OfAnotherRuntimesHandlesAndTasksIsRefusedOnEveryRank) {
  Ranks bed;
  const Split pairs(bed.rank / 2);
  mpi::Runtime other(pairs.comm, {.cpu_workers = 1});
  const auto x = bed.filled(3, 5);
  const Task task = bed.add(cpu, x, 1);
  const Rank first = other.world().at(0);
  EXPECT_TRUE(throws_error([&] { other.world().own(x, 0); }, {"another runtime"}));
  EXPECT_TRUE(throws_error([&] { other.submit(no_kernel, x.update()); }, {"another runtime"}));
  EXPECT_TRUE(throws_error([&] { other.wait(task); }, {"another runtime"}));
  EXPECT_TRUE(throws_error([&] { other.submit({.after = {task}, .at = first}, no_kernel); },
                           {"another runtime"}));
  other.wait();
}

TEST(Misuse, OfACommunicatorWhoseRuntimeIsGoneIsRefused) {
  std::optional<mpi::Communicator> left;
  Vector<Word> x;
  {
    Ranks bed;
    x = left.emplace(bed.rt, MPI_COMM_WORLD).own(bed.rt.vector<Word>(large), 1);
    bed.fill(cpu, x, 1);
    left->broadcast(x);
  }
  mpi::Communicator& gone = left.value();
  EXPECT_TRUE(throws_error([&] { gone.replicate(x); }, {"runtime is gone"}));
  EXPECT_TRUE(throws_error([&] { gone.tiles<Word>(4, 4, 2, 2); }, {"runtime is gone"}));
  EXPECT_TRUE(throws_error([&] { gone.wait(); }, {"runtime is gone"}));
}

TEST(Misuse, OfAnIntercommunicatorIsRefused) {
  Ranks bed;
  const Split halves(bed.rank / 2);
  MPI_Comm between = MPI_COMM_NULL;
  MPI_Intercomm_create(halves.comm, 0, MPI_COMM_WORLD, bed.rank < 2 ? 2 : 0, 0, &between);
  EXPECT_TRUE(throws_error([&] { mpi::Communicator(bed.rt, between); }, {"intercommunicator"}));
  MPI_Comm_free(&between);
}

}  // namespace
}  // namespace plait::test
