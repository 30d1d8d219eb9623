#include <cstdint>
#include <vector>

#include <plait/plait.hpp>

#include "support/checks.hpp"
#include "support/sim_backend.hpp"

namespace plait::test {
namespace {

constexpr auto ignore = [](auto&&... /*views*/) {};

class Misuse : public testing::Test {
 protected:
  /// Whether submit() throws an error that names the task and has the words.
  template <class... Accesses>
  testing::AssertionResult is_refused(Words words, Accesses... accesses) {
    const auto never = [](auto&&... /*views*/) { ADD_FAILURE() << "a refused task ran"; };
    const auto submit = [&] { rt.submit({.name = "culprit"}, never, accesses...); };
    auto result = throws_error(submit, {"task 'culprit'"});
    return result ? mentions(result.message(), words) : result;
  }

  std::vector<int> buffer = std::vector<int>(12);
  Runtime rt{{.cpu_workers = 2}};
  Vector<int> x = rt.data(std::span(buffer)).named("field");
  Vector<int> fresh = rt.vector<int>(12).named("fresh");
};

TEST_F(Misuse, ReadingUnwrittenDataNamesTaskAndHandle) {
  for (const Mode mode : {Mode::read, Mode::update, Mode::commute})
    EXPECT_TRUE(is_refused({"'fresh'"}, fresh.access(mode)));
  EXPECT_TRUE(throws_error([&] { rt.submit(ignore, fresh.read()); }, {"task #", "'fresh'"}));
  EXPECT_TRUE(throws_error([&] { static_cast<void>(rt.acquire(fresh.read())); }, {"'fresh'"}));
}

TEST_F(Misuse, ReadingInvalidatedDataNamesTaskAndHandle) {
  const auto parts = x.split(2);
  rt.submit(ignore, parts[0].update());
  x.invalidate();
  EXPECT_TRUE(is_refused({"'field'"}, x.read()));
  EXPECT_TRUE(is_refused({}, parts[0].read()));
  rt.submit(ignore, x.write());
  EXPECT_NO_THROW(rt.submit(ignore, parts[0].read()));
}

TEST_F(Misuse, AWholeIsUnwrittenUntilAllItsPartsAreWritten) {
  for (const auto& part : fresh.split(3)) {
    EXPECT_TRUE(is_refused({"'fresh'"}, fresh.read()));
    rt.submit(ignore, part.write());
  }
  EXPECT_NO_THROW(rt.submit(ignore, fresh.read()));
}

TEST_F(Misuse, ARefusedUseOfTheWholeLeavesItsPartsUnwritten) {
  const auto halves = fresh.split(2);
  rt.submit(ignore, halves[0].write());
  EXPECT_TRUE(is_refused({"'fresh'"}, fresh.update()));
  EXPECT_TRUE(is_refused({}, halves[1].read()));
}

TEST_F(Misuse, ScratchDoesNotCountAsWriting) {
  rt.submit(ignore, fresh.scratch());
  EXPECT_TRUE(is_refused({"'fresh'"}, fresh.read()));
}

TEST_F(Misuse, ARefusedTaskLeavesNoTrace) {
  EXPECT_TRUE(is_refused({}, fresh.write(), Vector<int>().write()));
  EXPECT_TRUE(is_refused({"'fresh'"}, x.update(), fresh.update()));
  rt.submit([](std::span<int> elements) { elements[0] = 1; }, x.update());
  rt.wait();
  EXPECT_EQ(buffer[0], 1);
}

TEST_F(Misuse, AnEmptyHandleIsRefused) {
  const Vector<int> empty;
  EXPECT_FALSE(empty);
  EXPECT_TRUE(is_refused({"empty"}, empty.read()));
  EXPECT_TRUE(throws_error([&] { static_cast<void>(rt.acquire(empty.read())); }, {"empty"}));
  EXPECT_TRUE(throws_error([&] { static_cast<void>(empty.split(2)); }, {"empty"}));
  EXPECT_TRUE(throws_error([&] { empty.invalidate(); }, {"empty"}));
  EXPECT_TRUE(throws_error([&] { empty.named("nothing"); }, {"empty"}));
}

TEST_F(Misuse, HandlesAndTasksOfAnotherRuntimeAreRefused) {
  Runtime other({.cpu_workers = 1});
  const auto foreign = other.vector<int>(1);
  const Task task = other.submit(ignore, foreign.write());
  EXPECT_TRUE(is_refused({"runtime"}, foreign.read()));
  EXPECT_TRUE(throws_error([&] { static_cast<void>(rt.acquire(foreign.read())); }, {"runtime"}));
  EXPECT_TRUE(throws_error([&] { rt.submit({.after = {task}}, ignore); }, {"runtime"}));
  EXPECT_TRUE(throws_error([&] { rt.wait(task); }, {"runtime"}));
}

TEST_F(Misuse, ReduceNeedsReduceWith) {
  EXPECT_TRUE(is_refused({"'field'", "reduce_with"}, x.reduce()));
}

TEST_F(Misuse, ReduceExcludesOtherModesOnTheSameHandle) {
  x.reduce_with(0, std::plus{});
  for (const Mode mode : {Mode::read, Mode::write, Mode::update, Mode::commute}) {
    EXPECT_TRUE(is_refused({"'field'", "reduce"}, x.reduce(), x.access(mode)));
    EXPECT_TRUE(is_refused({"'field'", "reduce"}, x.access(mode), x.reduce()));
  }
}

TEST_F(Misuse, ATaskMayReadButNotWriteOverlappingHandles) {
  const auto halves = x.split(2);
  const auto thirds = x.split(3);
  EXPECT_TRUE(is_refused({"'field'"}, x.read(), halves[0].write()));
  EXPECT_TRUE(is_refused({"'field'"}, halves[0].read(), x.update()));
  EXPECT_TRUE(is_refused({}, halves[0].read(), thirds[1].commute()));
  EXPECT_NO_THROW(rt.submit(ignore, x.read(), halves[0].read(), thirds[1].read()));
}

TEST_F(Misuse, ScopedAccessIsOnlyForReadWriteAndUpdate) {
  x.reduce_with(0, std::plus{});
  for (const Mode mode : {Mode::commute, Mode::reduce, Mode::scratch})
    EXPECT_TRUE(throws_error([&] { static_cast<void>(rt.acquire(x.access(mode))); }, {"update()"}));
}

TEST_F(Misuse, MemoryCannotBeRegisteredTwiceAtATime) {
  EXPECT_TRUE(throws_error([&] { rt.data(std::span(buffer)); }, {"overlap", "'field'"}));
  EXPECT_TRUE(throws_error([&] { rt.data(buffer[11]); }, {"overlap"}));
  EXPECT_TRUE(throws_error([&] { rt.data(std::span<const int>(buffer).first(1)); }, {"overlap"}));
  x = {};
  const auto middle = rt.data(buffer[5]);
  EXPECT_TRUE(throws_error([&] { rt.data(std::span(buffer)); }, {"overlap"}));
}

TEST_F(Misuse, NeighbouringAndInterleavedMemoryDoesNotOverlap) {
  x = {};
  const auto top = rt.data(MatrixView(buffer.data(), 2, 3, 4));
  EXPECT_NO_THROW(rt.data(MatrixView(&buffer[2], 2, 3, 4)));
}

TEST_F(Misuse, ImpossibleShapesAreRefused) {
  std::vector<int> other(12);
  const auto matrix = rt.matrix<int>(4, 4);
  EXPECT_TRUE(throws_error([&] { rt.data(MatrixView(other.data(), 4, 3, 3)); }));
  EXPECT_TRUE(throws_error([&] { rt.matrix<int>(SIZE_MAX / 2, 4); }, {"address space"}));
  EXPECT_TRUE(throws_error([&] { static_cast<void>(x.split(0)); }, {"split()"}));
  EXPECT_TRUE(throws_error([&] { static_cast<void>(matrix.tile(2, 0)); }, {"tile()"}));
  EXPECT_TRUE(throws_error([&] { matrix.tile(2, 2)(0, 2); }, {"out of range"}));
}

TEST(Places, NeedAnImplementationAndADevice) {
  const sim::Machine machine;
  Runtime rt({.cpu_workers = 1});
  const auto refuses = [&](Place place, const auto& kernel) {
    return throws_error([&] { rt.submit({.name = "lost", .on = place}, kernel); }, {"task 'lost'"});
  };
  EXPECT_TRUE(refuses(sim::device(), ignore));
  EXPECT_TRUE(refuses(cpu, sim::impl(ignore)));
  EXPECT_TRUE(refuses(sim::device(1), sim::impl(ignore)));
  EXPECT_NO_THROW(rt.wait());
}

TEST(Places, WithoutADeviceOnlyKernelsForTheCpuAreAccepted) {
  Runtime rt({.cpu_workers = 1});
  bool ran = false;
  const Kernel both(
      "both", [&] { ran = true; }, sim::impl(ignore));
  EXPECT_TRUE(throws_error([&] { rt.submit(sim::impl(ignore)); }, {"no machine is set up"}));
  EXPECT_TRUE(throws_error([&] { rt.submit({.on = sim::device()}, both); }, {"task 'both'"}));
  rt.wait(rt.submit(both));
  EXPECT_TRUE(ran);
}

}  // namespace
}  // namespace plait::test
