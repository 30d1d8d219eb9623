// What a rank spends: messages, memory, cores and devices.
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "base/cpu_count.hpp"
#include "mpi/ranks.hpp"
#include "support/process.hpp"

namespace plait::test {
namespace {

using enum Mode;

constexpr std::size_t block = 16 * large;
constexpr std::size_t block_bytes = block * sizeof(Word);

/// How many blocks this rank sends during `body` and a drain.
long blocks_sent(Ranks& bed, const std::function<void()>& body) {
  const long before = bytes_sent();
  body();
  bed.rt.drain();
  return (bytes_sent() - before) / long{block_bytes};
}

void read_on(Ranks& bed, int rank, const AnyData& data) {
  bed.submit({.on = cpu, .at = bed.world.at(rank)}, {}, {{data, read}});
}

TEST(Traffic, TakesAValueToARankOnceUntilItChanges) {
  Ranks bed;
  const auto x = bed.filled(0, 1, block);
  const auto read_often = [&] {
    for (int i = 0; i < 8; ++i) read_on(bed, i % 3, x);
  };
  EXPECT_EQ(sum_over_ranks(blocks_sent(bed, read_often)), 2);
  EXPECT_EQ(sum_over_ranks(blocks_sent(bed, read_often)), 0);
  bed.add(cpu, x, 1);
  EXPECT_EQ(sum_over_ranks(blocks_sent(bed, read_often)), 2);
  EXPECT_EQ(sum_over_ranks(blocks_sent(bed, [&] { bed.world.own(x, 1); })), 0);
}

TEST(Traffic, TakesASmallValueToARankOnceToo) {
  Ranks bed;
  const auto x = bed.filled(0, 1, 256);
  const long before = bytes_sent();
  for (int i = 0; i < 100; ++i) read_on(bed, 1, x);
  bed.rt.drain();
  EXPECT_LT(bytes_sent() - before, 2 * 256 * long{sizeof(Word)});
}

TEST(Traffic, LeavesOutAValueThatIsAboutToBeOverwritten) {
  Ranks bed;
  const auto x = bed.filled(0, 1, block);
  const auto overwrite = [&] { bed.submit({.on = cpu, .at = bed.world.at(1)}, {}, {{x, write}}); };
  EXPECT_EQ(blocks_sent(bed, overwrite), bed.rank == 1 ? 1 : 0);
}

TEST(Traffic, GoesOverATreeInABroadcast) {
  Ranks bed;
  const auto x = bed.filled(2, 1, block);
  const long sent = blocks_sent(bed, [&] { bed.world.broadcast(x); });
  EXPECT_EQ(sum_over_ranks(sent), 3);
  EXPECT_EQ(largest_over_ranks(sent), 2);
}

TEST(Traffic, IsOnePartialResultForEachRankInAReduction) {
  Ranks bed;
  const auto sum = bed.filled(0, 0, block).reduce_with(0, std::plus{});
  const long sent = blocks_sent(bed, [&] {
    for (int i = 0; i < 12; ++i)
      bed.submit({.on = cpu, .at = bed.world.at(i % 4)}, {{.constant = 1}}, {{sum, reduce}});
  });
  EXPECT_EQ(sent, bed.rank == 0 ? 0 : 1);
  EXPECT_EQ(bed.values(sum), Values(block, 12));
}

TEST(Traffic, ServesMoreHandlesAtOnceThanMpiHasToHaveTags) {
  constexpr int fewest_tags = 32767;
  Ranks bed({}, {.cpu_workers = 1, .max_pending = 1 << 20});
  Values values(fewest_tags + 1000, bed.rank);
  const auto whole = bed.rt.data(std::span(values));
  bed.world.distribute(whole.split(values.size()), [](auto, auto, int) { return 3; });
  bed.world.gather(whole, 0);
  bed.rt.wait();
  EXPECT_TRUE(bed.rank != 0 || values == Values(values.size(), 3));
  EXPECT_LE(highest_tag(), fewest_tags);
}

TEST(Traffic, ServesManyLargeValuesAtOnce) {
  Ranks bed;
  Values values(200 * large, bed.rank);
  const auto whole = bed.rt.data(std::span(values));
  bed.world.distribute(whole.split(200), mpi::block_cyclic());
  bed.world.broadcast(whole);
  bed.rt.wait();
  for (std::size_t i = 0; i < values.size(); i += large / 2) EXPECT_EQ(values[i], i / large % 4);
}

/// The whole pages of a vector.
std::span<std::byte> pages_of(const Vector<Word>& data) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const auto all = std::as_writable_bytes(data.view());
  const auto inner = all.subspan(-reinterpret_cast<std::uintptr_t>(all.data()) % page);
  return inner.first(inner.size() / page * page);
}

bool is_resident(const Vector<Word>& data) {
  const auto pages = pages_of(data);
  std::vector<unsigned char> flags(pages.size() / sysconf(_SC_PAGESIZE));
  mincore(pages.data(), pages.size(), flags.data());
  return std::ranges::any_of(flags, [](unsigned char flag) { return (flag & 1) != 0; });
}

TEST(Memory, ForOtherRanksDataStaysWithinTheSmallestCacheOfAnyRank) {
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  Ranks bed({.cache = (rank == 2 ? 4 : 100) * block_bytes});
  std::vector<Vector<Word>> blocks;
  for (Word i = 0; i < 24; ++i) {
    blocks.push_back(bed.world.own(bed.rt.vector<Word>(block), 0));
    // The allocator may have used the pages before.
    madvise(pages_of(blocks[i]).data(), pages_of(blocks[i]).size(), MADV_DONTNEED);
    bed.fill(cpu, blocks[i], i);
  }
  const auto check = [&](Word expected, std::span<const Word> values) {
    EXPECT_EQ(values.back(), expected);
    EXPECT_LE(std::ranges::count_if(blocks, is_resident), 6);
  };
  for (Word i = 0; i < 48; ++i)
    bed.rt.submit({.at = bed.world.at(1)}, check, i % 24, blocks[i % 24].read());
  bed.rt.wait();
  if (rank > 1) {
    EXPECT_EQ(std::ranges::count_if(blocks, is_resident), 0);
  }
}

TEST(Memory, KeepsTheCopyThatIsUsedAllTheTime) {
  Ranks bed({.cache = 6 * block_bytes});
  const auto hot = bed.filled(2, 0, block);
  const long sent = blocks_sent(bed, [&] {
    for (int i = 0; i < 16; ++i) {
      read_on(bed, 1, hot);
      read_on(bed, 1, bed.filled(0, 0, block));
    }
  });
  EXPECT_EQ(sent, bed.rank == 0 ? 16 : bed.rank == 2 ? 1 : 0);
}

TEST(Memory, OfAScopedAccessOutlastsTheCacheAndHoldsUpNothingElse) {
  Ranks bed({.cache = 1});
  const auto held = bed.filled(0, 1, large);
  const auto first = bed.filled(0, 2, large);
  const auto second = bed.filled(0, 3, large);
  const auto access = bed.rt.acquire(held.read());
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(bed.values(first), Values(large, 2));
    EXPECT_EQ(bed.values(second), Values(large, 3));
  }
  EXPECT_TRUE(std::ranges::equal(*access, Values(large, 1)));
}

TEST(Memory, StaysFlatSinceAProducerCannotOutrunItsConsumer) {
  constexpr Word rounds = 8000;
  Ranks bed;
  const Beacon produced;
  const Beacon consumed;
  const auto x = bed.filled(0, 0);
  const auto produce = [&](std::span<Word> value) {
    produced.raise();
    EXPECT_LT(++value[0], consumed.get() + 3000U);
  };
  const auto consume = [&](Word round, std::span<const Word> value) {
    if (round == 1) produced.await(1000);
    for (long before = 0; round == 1 && std::exchange(before, produced.get()) != before;) linger();
    EXPECT_EQ(value[0], round);
    consumed.raise();
  };
  for (Word round = 1; round <= rounds; ++round) {
    bed.rt.submit(produce, x.update());
    bed.rt.submit({.at = bed.world.at(1)}, consume, round, x.read());
  }
  bed.rt.wait();
  EXPECT_EQ(consumed.get(), long{rounds});
}

TEST(Cores, RestWhileASlowRankHasNothingToSend) {
  if (heap_bytes() == 0) GTEST_SKIP() << "a sanitizer multiplies the cost of each look";
  Ranks bed;
  const auto x = bed.filled(0, 0, large);
  bed.rt.wait();
  const std::clock_t before = std::clock();
  const auto start = std::chrono::steady_clock::now();
  // One rank waits for a message, and the others for the end of the wait.
  bed.rt.submit([](std::span<Word>) { usleep(500'000); }, x.update());
  read_on(bed, 1, x);
  bed.rt.wait();
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
  EXPECT_LT(static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC, wall.count() / 4);
}

TEST(Cores, AreNotNeededForAValueToMove) {
  Ranks bed({}, {.cpu_workers = 1});
  const Beacon busy;
  const Beacon moved;
  Values values(block, bed.rank);
  const auto x = bed.world.own(bed.rt.data(std::span(values)), 0);
  for (const int rank : {0, 1})
    bed.rt.submit({.at = bed.world.at(rank)}, [&] {
      busy.raise();
      moved.await();
    });
  busy.await(2);
  // The value goes through both busy ranks, whose programs stay outside Plait meanwhile.
  bed.world.own(x, 1);
  bed.rt.submit(
      {.at = bed.world.at(2)},
      [&](std::span<const Word> arrived) {
        EXPECT_EQ(arrived.back(), 0U);
        moved.raise();
      },
      x.read());
  moved.await();
  bed.rt.wait();
}

TEST(Cores, AreSharedOutAmongTheRanksOfAMachine) {
  const Setting unset("PLAIT_CPU_WORKERS", nullptr);
  const long workers = Ranks({}, {}).rt.cpu_workers();
  EXPECT_EQ(sum_over_ranks(workers), std::max(4U, detail::usable_cpus()));
  EXPECT_LE(largest_over_ranks(workers) - workers, 1);
  EXPECT_EQ(Ranks({}, {.cpu_workers = 3}).rt.cpu_workers(), 3U);
}

/// Each process may use the CPUs from `first` up to `second`.
std::vector<unsigned> shares(const std::vector<std::pair<int, int>>& ranges,
                             std::optional<unsigned> quota = {}) {
  std::vector<detail::CpuMask> masks(ranges.size());
  std::vector<unsigned> counts(ranges.size());
  for (std::size_t i = 0; i < ranges.size(); ++i)
    for (int core = ranges[i].first; core < ranges[i].second; ++core)
      CPU_SET_S(core, sizeof masks[i], masks[i].data());
  for (std::size_t i = 0; i < ranges.size(); ++i)
    counts[i] = detail::share_of_cpus(masks, i, quota);
  return counts;
}

TEST(Cores, AreSharedOutByTheMasksAndTheQuota) {
  using Counts = std::vector<unsigned>;
  EXPECT_EQ(shares({{0, 16}, {0, 16}, {0, 16}}), (Counts{6, 5, 5}));
  EXPECT_EQ(shares({{0, 2}, {2, 8}}), (Counts{2, 6}));
  EXPECT_EQ(shares({{0, 8}, {8, 16}, {0, 8}, {8, 16}}), (Counts{4, 4, 4, 4}));
  EXPECT_EQ(shares({{0, 1}, {0, 1}}), (Counts{1, 1}));
  EXPECT_EQ(shares({{0, 16}, {0, 16}}, 5), (Counts{3, 2}));
  EXPECT_EQ(shares({{2000, 2004}}), Counts{4});
}

/// A bit for each of the machine's devices that runs a task of this rank's.
long devices_in_use(int count) {
  const sim::Machine machine({.devices = count});
  mpi::Runtime rt({.cpu_workers = 1});
  std::atomic<long> used = 0;
  for (unsigned i = rt.start(sim::backend()); i-- > 0;)
    rt.submit({.on = sim::device(static_cast<int>(i))},
              sim::impl([&](sim::Context& context) { used |= 1L << context.device(); }));
  rt.wait();
  return used;
}

TEST(Devices, AreSharedOutAmongTheRanksOfAMachine) {
  EXPECT_EQ(sum_over_ranks(devices_in_use(8)), 0b1111'1111);
  const long used = devices_in_use(2);
  EXPECT_TRUE(used == 0b01 || used == 0b10);
  EXPECT_EQ(sum_over_ranks(used), 2 * 0b11);
}

TEST(Devices, DivideTheirMemoryAmongTheRanksThatShareThem) {
  const sim::Machine machine({.devices = 1, .memory = 8 * block_bytes});
  mpi::Runtime rt({.cpu_workers = 1});
  const auto touch = [&](std::size_t size) {
    rt.submit(sim::impl([](sim::Context&, std::span<Word>) {}), rt.vector<Word>(size).write());
    rt.wait();
  };
  touch(block);
  EXPECT_TRUE(throws_error([&] { touch(3 * block); }, {std::to_string(3 * block_bytes)}));
}

}  // namespace
}  // namespace plait::test
