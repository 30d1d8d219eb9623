// Every kind of data travels, by itself or by hand.
#include <sys/mman.h>

#include <algorithm>
#include <list>
#include <numeric>

#include "mpi/ranks.hpp"

namespace plait::test {
namespace {

/// On a device and between ranks it is an array.
struct Chain {
  std::list<int>* items;
};

/// Has room for as many items as it was registered with.
struct RigidChain : Chain {};

/// Two arrays of different types.
struct Particles {
  double* positions;
  int* charges;
  std::size_t count;
};

}  // namespace
}  // namespace plait::test

template <>
struct plait::Layout<plait::test::Chain> {
  using Const = test::Chain;
  static std::size_t bytes(Const chain) { return chain.items->size() * sizeof(int); }
  static std::span<int> place(Const chain, void* memory) {
    return {static_cast<int*>(memory), chain.items->size()};
  }
  static void pack(Const chain, void* memory) {
    std::ranges::copy(*chain.items, static_cast<int*>(memory));
  }
  static void unpack(const void* memory, std::size_t bytes, Const chain) {
    const std::span items(static_cast<const int*>(memory), bytes / sizeof(int));
    chain.items->assign(items.begin(), items.end());
  }
};

template <>
struct plait::Layout<plait::test::RigidChain> : Layout<test::Chain> {
  using Const = test::RigidChain;
  static void unpack(const void* memory, Const chain) {
    Layout<test::Chain>::unpack(memory, bytes(chain), chain);
  }
};

template <>
struct plait::Layout<plait::test::Particles> {
  using Const = test::Particles;
  static std::size_t bytes(Const all) { return all.count * (sizeof(double) + sizeof(int)); }
  static Const place(Const all, void* memory) {
    auto* positions = static_cast<double*>(memory);
    return {positions, reinterpret_cast<int*>(positions + all.count), all.count};
  }
  static void regions(Const all, auto&& emit) {
    const std::size_t first = all.count * sizeof(double);
    emit(Region{.data = all.positions, .bytes = first});
    emit(Region{.data = all.charges, .bytes = all.count * sizeof(int), .offset = first});
  }
};

namespace plait::test {
namespace {

using enum Mode;

template <class T = int>
std::vector<T> counting(std::size_t size) {
  std::vector<T> numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

TEST(Layouts, OfBlocksOfAnArrayTravelWithoutWhatLiesBetween) {
  Ranks bed;
  // In a packet, staged because of the short runs, and straight from the memory.
  for (const std::size_t n : {4, 64, 512}) {
    auto cells = counting(n * 16 * 16);
    if (bed.rank != 0) cells.assign(cells.size(), -1);
    const auto grid = bed.world.own(bed.rt.data(ArrayView(cells.data(), {n, 16, 16})), 0);
    bed.world.broadcast(blocks(grid, {n / 2, 8, 8}).back());
    bed.rt.wait();
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const bool is_inside = i % n >= n / 2 && i / n % 16 >= 8 && i / n / 16 >= 8;
      ASSERT_EQ(cells[i], is_inside || bed.rank == 0 ? static_cast<int>(i) : -1);
    }
  }
}

TEST(Layouts, OfStridedAndPackedMatricesMeet) {
  Ranks bed;
  for (const std::size_t rows : {2, 40, 200}) {
    auto memory = counting<Word>((rows + 3) * 30);
    const auto a = bed.world.data(1, MatrixView(memory.data(), rows, 30, rows + 3));
    bed.submit({.on = cpu, .at = bed.world.at(2)}, {{.constant = 7}}, {{a, update}});
    bed.rt.wait();
    for (std::size_t i = 0; i < memory.size(); ++i)
      ASSERT_EQ(memory[i], i + (bed.rank == 1 && i % (rows + 3) < rows ? 7 : 0));
  }
}

TEST(Layouts, OfSparseMatricesTravelWithTheirPatternWhereARankLacksIt) {
  Ranks bed;
  for (const std::size_t n : {6, 3000}) {
    auto values = counting<double>(n);
    const auto columns = counting(n);
    const auto pointers = counting(n + 1);
    const CsrView<double> view(values.data(), columns.data(), pointers.data(), n, n);
    const auto add_column = [](CsrView<double> part) {
      for (std::size_t i = 0; i < part.rows; ++i)
        part.values[part.row_begin(i)] += part.columns[part.row_begin(i)];
    };
    bed.rt.submit({.at = bed.world.at(3)}, add_column, bed.world.data(0, view).update());
    const auto whole = bed.rt.data(view);
    bed.world.scatter(whole, 0);
    const auto parts = row_blocks(whole, 3);
    bed.world.distribute(parts, mpi::block);
    for (const auto& part : parts)
      bed.rt.submit({.at = bed.world.at(3)}, add_column, part.update());
    bed.world.broadcast(whole);
    bed.rt.wait();
    for (std::size_t i = 0; i < n; ++i) ASSERT_EQ(values[i], 3.0 * static_cast<double>(i));
  }
}

TEST(Layouts, OfTheProgramsOwnTravel) {
  Ranks bed;
  for (const std::size_t count : {3, 5000}) {
    auto positions = counting<double>(count);
    auto charges = counting(count);
    const auto all = bed.world.data(2, Particles{positions.data(), charges.data(), count});
    const auto seen = bed.rt.acquire(all.read());
    EXPECT_TRUE(std::equal(positions.begin(), positions.end(), seen->positions));
    EXPECT_TRUE(std::equal(charges.begin(), charges.end(), seen->charges));
  }
}

TEST(Layouts, ThatAreConvertedGrowAndShrinkOnTheWay) {
  Ranks bed;
  std::list<int> items(bed.rank);
  const auto chain = bed.world.own(bed.rt.data(Chain{&items}), 1);
  const auto resize = [](int size, Chain own) { own.items->resize(size, size); };
  std::list<int> expected(1);
  int rank = 0;
  for (const int size : {5, 3000, 2, 0, 7}) {
    bed.rt.submit({.at = bed.world.at(rank++ % 4)}, resize, size, chain.update());
    expected.resize(size, size);
    EXPECT_EQ(*bed.rt.acquire(chain.read())->items, expected);
  }
}

TEST(Layouts, ThatCannotChangeTheirSizeSaySo) {
  Ranks bed;
  std::list<int> items(bed.rank == 0 ? 3000 : 2);
  const auto chain = bed.world.own(bed.rt.data(RigidChain{{&items}}).named("chain"), 0);
  bed.world.gather(chain, 1);
  EXPECT_TRUE(throws_task_error([&] { bed.rt.wait(); },
                                {"rank 0 sent 12000 bytes", "'chain' holds 8", "takes no size"}));
}

TEST(Layouts, WithoutAnyBytesTravelToo) {
  Ranks bed;
  const auto nothing = bed.filled(1, 0, 0);
  EXPECT_EQ(bed.who_runs({{nothing, update}}, bed.world.at(2)), "2");
}

TEST(Layouts, ThatAreConstTravelFromTheOneRankThatRegistersThem) {
  Ranks bed;
  const Values values(large, bed.rank);
  const auto x = bed.world.data(3, std::span(values));
  EXPECT_TRUE(std::ranges::equal(*bed.rt.acquire(x.read()), Values(large, 3)));
}

TEST(Messages, MayHaveMoreThan2GiB) {
  if (is_sanitised) GTEST_SKIP() << "a sanitizer would need much more memory and time";
  Ranks bed;
  constexpr std::size_t size = (std::size_t{1} << 28) + 12345;
  constexpr std::size_t stride = 1'000'003;
  // Pages that nobody writes take no memory, so only the receiver needs it all.
  const auto unmap = [](Word* memory) { munmap(memory, size * sizeof(Word)); };
  void* const mapped = mmap(nullptr, size * sizeof(Word), PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(mapped, MAP_FAILED);
  const std::unique_ptr<Word[], decltype(unmap)> memory(static_cast<Word*>(mapped), unmap);
  for (std::size_t i = (size - 1) % stride; bed.rank == 0 && i < size; i += stride) memory[i] = i;
  bed.world.gather(bed.world.own(bed.rt.data(std::span(memory.get(), size)), 0), 1);
  bed.rt.wait();
  for (std::size_t i = (size - 1) % stride; bed.rank == 1 && i < size; i += stride)
    ASSERT_EQ(memory[i], i);
}

class DataOnDevices : public OnHardware {};

TEST_P(DataOnDevices, TravelsFromOneRanksDeviceToAnothers) {
  Ranks bed({}, {.cpu_workers = 1}, GetParam());
  for (const std::size_t size : {std::size_t{1}, large}) {
    const auto x = bed.filled(0, 0, size);
    int ran_on = ran_on_cpu;
    for (int i = 0; i < 8; ++i)
      bed.submit({.on = bed.device(), .at = bed.world.at(i % 4)},
                 {.recipe = {.constant = 1}, .impls = Impls::device_only, .ran_on = &ran_on},
                 {{x, update}});
    EXPECT_EQ(bed.values(x), Values(size, 8));
    bed.rt.wait();
    EXPECT_NE(ran_on, ran_on_cpu);
  }
}

INSTANTIATE_TEST_SUITE_P(, DataOnDevices,
                         testing::Values(Hardware::two_sims, Hardware::cuda, Hardware::opencl),
                         testing::PrintToStringParamName());

TEST(ByHand, MessagesAreOrderedWithTheTasksOnTheirData) {
  Ranks bed;
  for (const std::size_t size : {std::size_t{1}, large}) {
    const auto out = bed.rt.vector<Word>(size);
    const auto in = bed.rt.vector<Word>(size);
    bed.fill(cpu, out, bed.rank);
    // Each value goes round the ring, and grows on the way.
    for (int round = 0; round < 4; ++round) {
      bed.world.receive(in, (bed.rank + 3) % 4);
      bed.world.send(out, (bed.rank + 1) % 4);
      bed.copy(cpu, in, out);
      bed.add(cpu, out, 10);
    }
    EXPECT_EQ(bed.values(out), Values(size, 40 + bed.rank));
  }
}

TEST(ByHand, MessagesPairUpByTagOrElseInSubmissionOrder) {
  Ranks bed;
  Values values{10, 11, 12, 13};
  const auto out = bed.rt.data(std::span(values)).split(4);
  const auto in = bed.rt.vector<Word>(4);
  const auto slots = in.split(4);
  const int peer = bed.rank ^ 1;
  {
    // The first message is the last to be ready.
    const auto held = bed.rt.acquire(out[0].update());
    bed.world.send(out[0], peer);
    bed.world.send(out[2], peer, UINT64_MAX);
    bed.world.send(out[3], peer, 0);
    bed.rt.wait(bed.world.send(out[1], peer));
  }
  bed.world.receive(slots[3], peer, 0);
  bed.world.receive(slots[0], peer);
  bed.world.receive(slots[1], peer);
  bed.world.receive(slots[2], peer, UINT64_MAX);
  EXPECT_EQ(bed.values(in), values);
}

TEST(ByHand, ARankMaySendToItselfAndFromATask) {
  Ranks bed;
  const auto out = bed.rt.vector<Word>(large);
  const auto in = bed.rt.vector<Word>(large);
  bed.fill(cpu, out, 6);
  bed.world.receive(in, bed.rank);
  bed.rt.submit([&] { bed.world.send(out, bed.rank); });
  bed.rt.wait();
  EXPECT_EQ(bed.values(in), Values(large, 6));
}

TEST(ByHand, AValueOfAnotherSizeFailsTheReceive) {
  Ranks bed;
  const auto x = bed.rt.vector<Word>(bed.rank == 0 ? large : 2).named("x");
  bed.fill(cpu, x, 1);
  if (bed.rank == 0) bed.rt.wait(bed.world.send(x, 1));
  if (bed.rank != 1) return;
  bed.world.receive(x, 0);
  EXPECT_TRUE(throws_task_error([&] { bed.rt.wait(); }, {"sent 32768 bytes", "'x' holds 16"}));
}

}  // namespace
}  // namespace plait::test
