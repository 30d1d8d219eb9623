// Traces of whole programs: ranks.cpp and codelets.c.
#include "trace/tests/traced.hpp"

namespace plait::trace {
namespace {

using Programs = Traced;

#ifdef LAUNCHER
TEST_F(Programs, RanksShareOneTimelineWhateverTheirClocks) {
  const auto job = box.run("PLAIT_TRACE=t.json " LAUNCHER " 3 plait-trace-ranks 100000");
  ASSERT_EQ(job.status, 0) << job.err;
  read();
  Names ranks;
  for (const Runtime& runtime : trace.runtimes) ranks.insert(runtime.name);
  EXPECT_THAT(ranks, ElementsAre("plait-trace-ranks, rank 0", "plait-trace-ranks, rank 1",
                                 "plait-trace-ranks, rank 2"));
  EXPECT_LT(trace.end - trace.start, 300'000'000'000) << "an hour lies between the ranks";
  EXPECT_EQ(std::ranges::count_if(all("hop"), [&](Index hop) { return before(hop).empty(); }), 1);
  EXPECT_EQ(all("hop").size(), 6);
  // Four of the hops are away from the owner.
  EXPECT_EQ(bytes(Kind::send), 8 * 100'010);
  EXPECT_EQ(bytes(Kind::receive), 8 * 100'010);
  for (const Index receive : all("receive")) {
    const Message& message = trace.messages[trace.tasks[receive].message];
    ASSERT_NE(message.send, none);
    EXPECT_EQ(trace.messages[trace.tasks[message.send].message].bytes, message.bytes);
  }
}

TEST_F(Programs, ARankNeedNotTraceBecauseAnotherDoes) {
  // Debian 13's launcher crashes if it is given two commands.
  box.write("rank", R"(
    if [ "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" = 0 ]; then export PLAIT_TRACE=t.json; fi
    exec plait-trace-ranks 0)");
  const auto job = box.run(LAUNCHER " 2 sh rank");
  ASSERT_EQ(job.status, 0) << job.err;
  EXPECT_THAT(box.run("plait-trace t.json").err, HasSubstr("only 1 of 2 ranks are here"));
}

TEST_F(Programs, EmptyKernelsOnTwoRanksAreLimitedByMessages) {
  expect_limit("messages", [&](microseconds unit) {
    const std::string bytes = std::to_string(std::min<long>(unit.count() << 14, 1 << 28));
    EXPECT_EQ(box.run("PLAIT_TRACE=t.json " LAUNCHER " 2 plait-trace-ranks " + bytes).status, 0);
  });
}
#endif

#ifdef HAS_STARPU
TEST_F(Programs, StarPuTasksHaveTheirNamesAndDeclaredDependenciesEvenWithoutAShutdown) {
  const auto job =
      box.run("STARPU_NCUDA=0 STARPU_NOPENCL=0 PLAIT_TRACE=t.json plait-trace-codelets");
  ASSERT_EQ(job.status, 0) << job.err;
  read();
  EXPECT_THAT(before("own name"), ElementsAre("codelet"));
  EXPECT_THAT(before("symbol"), IsEmpty());
  EXPECT_THAT(before("late"), ElementsAre("early"));
  EXPECT_THAT(before("follower"), ElementsAre("tagged"));
  const auto is_release = [&](Index other) { return trace.tasks[other].kind == Kind::release; };
  EXPECT_TRUE(std::ranges::any_of(trace.before(only("follower")), is_release));
  EXPECT_TRUE(std::ranges::none_of(trace.before(only("late")), is_release));
}
#endif

}  // namespace
}  // namespace plait::trace
