#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <string>
#include <vector>

#include <plait/plait.hpp>

#include "support/checks.hpp"
#include "support/process.hpp"
#include "support/testbed.hpp"

namespace plait::test {
namespace {

constexpr std::size_t mebibyte = 1 << 20;
constexpr std::size_t words_per_mebibyte = mebibyte / sizeof(Word);

class Spilling : public testing::Test {
 protected:
  [[nodiscard]] Config limited_to(std::size_t bytes) const {
    return {.cpu_workers = 2, .host_memory = bytes, .spill_directory = folder.path()};
  }

  /// Whether the process maps a file of the folder that has been unlinked.
  [[nodiscard]] bool maps_a_spill_file() const {
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);)
      if (mentions(line, {folder.path(), "(deleted)"})) return true;
    return false;
  }

  TempFolder folder;
};

TEST_F(Spilling, LargeOwnedDataLivesInAFileThatNobodySees) {
  {
    Testbed bed(Hardware::cpu, limited_to(mebibyte));
    const auto small = bed.runtime().vector<Word>(words_per_mebibyte / 4 - 1);
    bed.runtime().wait(bed.fill(cpu, small, 1));
    EXPECT_FALSE(maps_a_spill_file());
    const auto large = bed.runtime().vector<Word>(words_per_mebibyte / 4);
    bed.runtime().wait(bed.fill(cpu, large, 1));
    EXPECT_TRUE(maps_a_spill_file());
    EXPECT_TRUE(folder.entries().empty());
  }
  EXPECT_FALSE(maps_a_spill_file());
  EXPECT_TRUE(folder.entries().empty());
}

TEST_F(Spilling, ResidentMemoryStaysNearTheLimit) {
  Runtime rt(limited_to(8 * mebibyte));
  const std::size_t before = resident_bytes();
  std::vector<Vector<Word>> blocks(64);
  for (auto& block : blocks) block = rt.vector<Word>(words_per_mebibyte);
  std::size_t peak = before;
  const auto mark_pages = [](std::span<Word> block, Word old, Word mark) {
    for (std::size_t i = 0; i < block.size(); i += 512) {
      if (old != 0 && block[i] != old) throw Error("the data has changed");
      block[i] = mark;
    }
  };
  for (Word sweep = 0; sweep < 2; ++sweep)
    for (Word k = 1; k <= blocks.size(); ++k) {
      const auto access = blocks[k - 1].access(sweep == 0 ? Mode::write : Mode::update);
      rt.wait(rt.submit(mark_pages, access, sweep * k, k));
      peak = std::max(peak, resident_bytes());
    }
  if (heap_bytes() == 0) GTEST_SKIP() << "a sanitizer's shadow memory is resident too";
  EXPECT_LT(peak - before, 24 * mebibyte);
}

TEST_F(Spilling, DataKeepsItsValueThroughPartsAndDevices) {
  Config config = limited_to(mebibyte / 2);
  config.device_memory = mebibyte / 2;
  Testbed bed(why_no_gpu().empty() ? Hardware::cuda : Hardware::one_sim, config);
  constexpr std::size_t length = words_per_mebibyte / 4;
  std::vector<Vector<Word>> blocks(6);
  for (Word k = 0; k < blocks.size(); ++k)
    bed.fill(k % 2 == 0 ? cpu : bed.device(), blocks[k] = bed.runtime().vector<Word>(length), k);
  for (const Place place : {bed.device(), cpu})
    for (const auto& block : blocks)
      for (const auto& part : block.split(3)) bed.add(place, part, 10);
  for (Word k = 0; k < blocks.size(); ++k) EXPECT_EQ(bed.values(blocks[k]), Values(length, k + 20));
}

TEST_F(Spilling, NeedsADirectoryThatExists) {
  const std::string missing = folder.path() + "/missing";
  EXPECT_TRUE(throws_error([] { Runtime({.host_memory = mebibyte}); }, {"spill_directory"}));
  EXPECT_TRUE(throws_error([&] { Runtime({.host_memory = mebibyte, .spill_directory = missing}); },
                           {missing}));
}

TEST_F(Spilling, DataForWhichThereIsNoRoomIsRefusedWhenItIsMade) {
  in_children(1, [&] {
    const rlimit limit{4 * mebibyte, 4 * mebibyte};
    ASSERT_NE(std::signal(SIGXFSZ, SIG_IGN), SIG_ERR);
    ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
    Testbed bed(Hardware::cpu, limited_to(mebibyte));
    EXPECT_TRUE(
        throws_error([&] { bed.runtime().vector<Word>(8 * words_per_mebibyte); }, {folder.path()}));
    const auto fits = bed.runtime().vector<Word>(words_per_mebibyte);
    bed.fill(cpu, fits, 3);
    EXPECT_EQ(bed.values(fits).back(), 3U);
  });
}

TEST_F(Spilling, DataCanBeCutInEverNewWays) {
  Testbed bed(Hardware::cpu, limited_to(mebibyte));
  const auto data = bed.runtime().vector<Word>(4 * words_per_mebibyte);
  for (Word count = 4; count < 12; ++count)
    for (const auto& part : data.split(count)) bed.fill(cpu, part, count);
  EXPECT_EQ(bed.values(data), Values(data.size(), 11));
}

}  // namespace
}  // namespace plait::test
