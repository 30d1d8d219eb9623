// Ranks that do not submit the same sequence get an error, and neither hang nor mix up values.
#include "mpi/ranks.hpp"
#include "property/random.hpp"
#include "property/seeds.hpp"

namespace plait::test {
namespace {

using enum Mode;

constexpr std::string_view complaint = "different sequences";

/// Three values, on ranks 0, 1 and 1.
struct Scene : Ranks {
  explicit Scene(std::size_t size)
      : a(filled(0, 1, size)), b(filled(1, 2, size)), c(filled(1, 3, size)) {}

  Task run_at(int where, const std::vector<Operand>& operands = {}, std::string_view name = {}) {
    return submit({.name = name, .on = cpu, .at = world.at(where)}, {}, operands);
  }

  Vector<Word> a;
  Vector<Word> b;
  Vector<Word> c;
};

/// One rank is `odd`, and the others are not.
struct Way {
  const char* name;
  void (*body)(Scene& s, bool odd);
  std::size_t size = 1;
};

std::ostream& operator<<(std::ostream& out, const Way& way) { return out << way.name; }

void flood(Scene& s, bool odd) {
  for (int i = 0; !odd && i < 3000; ++i) {
    s.add(cpu, s.a, 1);
    s.copy(cpu, s.a, s.b);
  }
}

void reduce_on(Scene& s, int last_rank) {
  s.a.reduce_with(0, std::plus{});
  for (int rank = 0; rank <= last_rank; ++rank) s.run_at(rank, {{s.a, reduce}});
}

void own_a_part(Scene& s, bool odd) { s.world.own(s.rt.vector<Word>(2).split(2)[odd ? 1 : 0], 0); }

void write_a_part(Scene& s, bool odd) {
  s.copy(cpu, s.a, s.rt.vector<Word>(2).split(2)[odd ? 1 : 0]);
}

// clang-format off
constexpr Way ways[] = {
  {"AnExtraTask", [](Scene& s, bool odd) { if (odd) s.add(cpu, s.b, 1); }},
  {"AMissingSender", [](Scene& s, bool odd) { if (!odd) s.copy(cpu, s.b, s.a); }},
  {"AMissingReceiver", [](Scene& s, bool odd) { if (!odd) s.copy(cpu, s.a, s.b); }},
  {"AMissingReceiverOfALargeValue", [](Scene& s, bool odd) { if (!odd) s.copy(cpu, s.a, s.b); }, large},
  {"AMissingReceiverOfManyValues", flood},
  {"TwoRanksThatAwaitEachOther", [](Scene& s, bool odd) { s.copy(cpu, odd ? s.a : s.b, odd ? s.b : s.a); }},
  {"TwoRanksThatOfferEachOther", [](Scene& s, bool odd) { s.copy(cpu, odd ? s.b : s.a, odd ? s.a : s.b); }, large},
  {"AnotherHandle", [](Scene& s, bool odd) { s.add(cpu, odd ? s.b : s.c, 1); }},
  {"AnotherPart", [](Scene& s, bool odd) { s.add(cpu, s.a.split(2)[odd ? 1 : 0], 1); }, 2},
  {"AnotherPartWithoutAnOwner", write_a_part},
  {"AnotherMode", [](Scene& s, bool odd) { s.add(cpu, s.a, 1, odd ? write : update); }},
  {"AnotherName", [](Scene& s, bool odd) { s.run_at(0, {}, odd ? "this" : "that"); }},
  {"AnotherOrder", [](Scene& s, bool odd) { s.add(cpu, odd ? s.a : s.b, 1); s.add(cpu, odd ? s.b : s.a, 1); }},
  {"AnotherOverride", [](Scene& s, bool odd) { s.run_at(odd ? 2 : 3, {{s.a, update}}); }},
  {"AnotherDependency", [](Scene& s, bool odd) { s.rt.submit({.after = {s.run_at(1), odd ? Task{} : s.run_at(2)}}, no_kernel); }},
  {"AnotherOwner", [](Scene& s, bool odd) { s.world.own(s.a, odd ? 1 : 2); }},
  {"AnOwnerForAnotherPart", own_a_part},
  {"AnotherSize", [](Scene& s, bool odd) { s.filled(0, 0, odd ? 2 : 3); }},
  {"AnotherRoot", [](Scene& s, bool odd) { s.world.gather(s.a, odd ? 1 : 2); }},
  {"AMissingBroadcast", [](Scene& s, bool odd) { if (!odd) s.world.broadcast(s.a); }, large},
  {"AMissingReplication", [](Scene& s, bool odd) { if (!odd) s.world.replicate(s.b); }},
  {"AMissingContribution", [](Scene& s, bool odd) { reduce_on(s, odd ? 2 : 3); }},
  {"AnExtraInvalidation", [](Scene& s, bool odd) { if (odd) s.a.invalidate(); }},
  {"AnExtraAcquire", [](Scene& s, bool odd) { if (odd) s.values(s.a); }},
  {"AnExtraWaitForATask", [](Scene& s, bool odd) { if (const Task task = s.run_at(0); odd) s.rt.wait(task); }},
  {"AnExtraWait", [](Scene& s, bool odd) { if (odd) s.rt.wait(); s.copy(cpu, s.b, s.a); }},
  {"ADrainInPlaceOfAWait", [](Scene& s, bool odd) { if (odd) s.rt.drain(); }},
  {"AReceiveWithoutASend", [](Scene& s, bool odd) { if (odd) s.world.receive(s.rt.vector<Word>(1), 0); }},
};
// clang-format on

/// Carries on as a program would that knows nothing, until a wait for all has thrown.
void expect_a_complaint(Ranks& bed, const std::function<void()>& body) {
  EXPECT_TRUE(throws_error(
      [&] {
        try {
          body();
        } catch (const TaskError& error) {
          EXPECT_TRUE(mentions(error.what(), {complaint}));
        }
        bed.rt.wait();
      },
      {complaint}));
}

class Disagreement : public testing::TestWithParam<Way> {};

TEST_P(Disagreement, IsAnErrorOnEveryRankByTheNextWait) {
  Scene scene(GetParam().size);
  expect_a_complaint(scene, [&] { GetParam().body(scene, scene.rank == 1); });
}

INSTANTIATE_TEST_SUITE_P(, Disagreement, testing::ValuesIn(ways),
                         testing::PrintToStringParamName());

TEST(Disagreements, AreTracedToTheFirstCallThatDiffersUnderCheck) {
  Ranks bed({}, {.cpu_workers = 1, .check = 1});
  const auto x = bed.world.own(bed.rt.variable(0).named("x"), 0);
  const auto y = bed.world.own(bed.rt.variable(0).named("y"), 0);
  bed.rt.wait();
  bed.rt.submit({.name = "before"}, no_kernel, x.update());
  bed.rt.submit({.name = "culprit"}, no_kernel, (bed.rank == 1 ? y : x).update());
  bed.rt.submit({.name = "after"}, no_kernel, x.update());
  for (int wait = 0; wait < 2; ++wait)
    EXPECT_TRUE(throws_error([&] { bed.rt.wait(); },
                             {complaint, "has task 'culprit' (", "disagreement_test.cpp:",
                              bed.rank == 1 ? "'y' (update, 4 bytes)" : "'x' (update, 4 bytes)"}));
}

TEST(Disagreements, AreTracedToTheKindOfAWait) {
  Ranks bed({}, {.cpu_workers = 1, .check = 1});
  const auto x = bed.world.own(bed.rt.variable(0), 0);
  EXPECT_TRUE(throws_error([&] { bed.rank == 1 ? bed.rt.drain() : bed.rt.wait(); },
                           {bed.rank == 1 ? "rank 1 calls drain()" : "calls wait()"}));
}

TEST(Disagreements, AreTracedToACallOfOneRankAsTheOthersEnd) {
  testing::internal::CaptureStderr();
  int rank = 0;
  {
    Ranks bed({}, {.cpu_workers = 1, .check = 1});
    rank = bed.rank;
    const auto x = bed.world.own(bed.rt.variable(0).named("x"), 0);
    if (rank == 1) {
      EXPECT_TRUE(throws_task_error([&] { return *bed.rt.acquire(x.read()); }, {complaint}));
    }
  }
  const std::string remarks = testing::internal::GetCapturedStderr();
  EXPECT_TRUE(mentions(remarks, {rank == 1 ? "rank 1 has acquire() with 'x'" : " ends"}));
  EXPECT_EQ(std::ranges::count(remarks, '\n'), 1) << remarks;
}

TEST(Disagreements, NeverGiveATaskTheValueOfAnotherHandle) {
  Scene s(1);
  int ran_on = 0;
  expect_a_complaint(s, [&] {
    s.submit({.on = cpu}, {.ran_on = &ran_on}, {{s.rank == 1 ? s.b : s.c, read}, {s.a, update}});
  });
  EXPECT_EQ(ran_on, 0);
}

TEST(Disagreements, LastButLeaveLocalTasksAndOtherCommunicatorsWorking) {
  Scene s(1);
  mpi::Communicator other(s.rt, MPI_COMM_WORLD);
  expect_a_complaint(s, [&] { s.run_at(s.rank); });
  s.world.broadcast(s.a);
  EXPECT_TRUE(throws_error([&] { s.rt.wait(); }, {complaint}));
  const auto x = s.rt.variable<Word>();
  s.fill(cpu, x, s.rank);
  EXPECT_EQ(s.values(other.own(x, 2)), Values{2});
  other.wait();
}

TEST(Disagreements, AreFoundIfARankLeavesEarlyOrNeverJoinsIn) {
  for (const bool joins_in : {true, false}) {
    testing::internal::CaptureStderr();
    int rank = 0;
    {
      Ranks bed;
      rank = bed.rank;
      const auto x = rank != 1 || joins_in ? bed.filled(1, 1) : Vector<Word>();
      if (rank != 1) expect_a_complaint(bed, [&] { bed.values(x); });
    }
    EXPECT_TRUE(mentions(testing::internal::GetCapturedStderr(), {rank == 1 ? complaint : ""}));
  }
}

TEST(Disagreements, AreNotMadeUpWhileARankIsMerelySlow) {
  Scene s(large);
  for (const int slow : {0, 1}) {
    // It answers the others' questions meanwhile, since it awaits a value itself.
    s.world.broadcast(s.c);
    s.copy(cpu, s.b, s.a);
    if (s.rank == slow) std::this_thread::sleep_for(std::chrono::milliseconds(350));
    s.add(cpu, s.c, 1);
    s.copy(cpu, s.a, s.b);
  }
  s.rt.wait();
  EXPECT_EQ(s.values(s.b), Values(large, 2));
}

/// One rank leaves out one step of a random program.
TEST(Disagreements, AreFoundAnywhereInARandomProgram) {
  for_each_seed(8, [](std::uint64_t seed) {
    Random random(seed);
    Ranks bed({.cache = random.among<std::size_t>({0, 1})});
    const std::size_t size = random.among({std::size_t{1}, large});
    std::vector<Vector<Word>> cells(6);
    for (std::size_t i = 0; i < cells.size(); ++i)
      cells[i] = bed.filled(static_cast<int>(i % 4), i, size).reduce_with(0, std::plus{});
    const bool is_odd = bed.rank == static_cast<int>(random.below(4));
    const std::size_t left_out = random.below(40);
    expect_a_complaint(bed, [&] {
      for (std::size_t step = 0; step < 40; ++step) {
        const std::size_t from = random.below(6);
        const auto& to = cells[(from + random.between(1, 5)) % 6];
        const Mode mode = random.among({write, update, reduce});
        const std::size_t kind = random.below(10);
        if (is_odd && step == left_out) continue;
        if (kind == 0)
          bed.values(to);
        else if (kind == 1)
          bed.world.own(to, static_cast<int>(from % 4));
        else
          bed.submit({.on = cpu}, {}, {{cells[from], read}, {to, mode}});
      }
    });
  });
}

}  // namespace
}  // namespace plait::test
