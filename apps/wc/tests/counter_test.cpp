#include "wc/counter.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <list>
#include <random>
#include <utility>

#include <plait/cuda.hpp>
#include <plait/opencl.hpp>

#include "testing/sandbox.hpp"
#include "wc/resident.hpp"
#include "wc/tests/reference.hpp"

#if PLAIT_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

namespace plait::wc {
namespace {

constexpr std::size_t large = Counter::parallel_from + 12345;

/// A long text whose counts take little time to work out: copies of one that ends a line.
struct Repeated {
  Repeated(const std::string& unit, std::size_t least_size) {
    const U64 copies = least_size / unit.size() + 1;
    for (U64 i = 0; i < copies; ++i) text += unit;
    const Counts one = reference_counts(unit, {});
    counts = {copies * one.lines, copies * one.words, copies * one.characters, copies * one.bytes,
              one.longest_line};
  }
  std::string text;
  Counts counts;
};

class Counting : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (place().backend == nullptr) return;
    const BackendInfo info = probe(*place().backend);
    if (info.devices.empty()) GTEST_SKIP() << info.why_absent;
  }

  void TearDown() override {
    for (const int descriptor : descriptors_) close(descriptor);
  }

  static Place place() {
    if (GetParam() == "cpu") return cpu;
    return GetParam() == "cuda" ? cuda::device(0) : opencl::device(0);
  }

  /// With its workers started, it shares even a file that is only `large` among them.
  Counter& make_counter(Alphabet alphabet) {
    counters_.emplace_back(std::move(alphabet), place()).runtime();
    return counters_.back();
  }

  int file_with(std::string_view text, int flags = O_RDONLY) {
    sandbox_.write("text", text);
    return descriptors_.emplace_back(open(sandbox_.path("text").c_str(), flags));
  }

  static Counts count(Counter& counter, int descriptor) {
    Input input(descriptor);
    const Counts counts = counter.count(input);
    EXPECT_FALSE(input.error());
    return counts;
  }

  Counts count_piped(Counter& counter) {
    FILE* pipe = popen(("cat '" + sandbox_.path("text").string() + "'").c_str(), "r");
    const Counts counts = count(counter, fileno(pipe));
    EXPECT_EQ(pclose(pipe), 0);
    return counts;
  }

  testing::Sandbox sandbox_;
  std::vector<int> descriptors_;
  std::list<Counter> counters_;
};

TEST_P(Counting, FilesAndPipesMatchTheReference) {
  for (const Setting setting : all_settings) {
    Counter& counter = make_counter(enter(setting));
    for (const std::size_t size : {0, 1, 17, 4097, 100'000}) {
      const std::string text = random_text(size, size);
      const Counts expected = reference_counts(text, setting);
      EXPECT_EQ(count(counter, file_with(text)), expected) << setting;
      EXPECT_EQ(count_piped(counter), expected) << setting;
    }
  }
}

TEST_P(Counting, ABlockMayEndAtAnyByteOfAWordOrSpace) {
  Counter& counter = make_counter(enter({}));
  // Its length is odd, so the ends of successive blocks fall on all of its bytes.
  const Repeated sample("a\t\u2003\u3000c\u00A0\xE2\n", 13 << 20);
  ASSERT_EQ(sample.counts.bytes / sample.counts.lines, 13);
  EXPECT_EQ(count(counter, file_with(sample.text)), sample.counts);
  EXPECT_EQ(count_piped(counter), sample.counts);
}

TEST_P(Counting, ALineMaySpanManyBlocks) {
  Counter& counter = make_counter(enter({}, {.longest_line = true}));
  const std::string text =
      "a\nb" + std::string(large, 'c') + "\t語" + std::string(1 << 20, 'd') + "\ne";
  EXPECT_EQ(count(counter, file_with(text)).longest_line, (1 + large) / 8 * 8 + 8 + 2 + (1 << 20));
}

TEST_P(Counting, AHoleIsNuls) {
  Counter& counter = make_counter(enter({}));
  std::string text = std::string((1 << 20) - 2, ' ') + "\xE2\x80";
  const int file = file_with(text, O_RDWR);
  ASSERT_EQ(pwrite(file, " a", 2, 3 << 20), 2);
  ASSERT_EQ(ftruncate(file, 6 << 20), 0);
  EXPECT_EQ(count(counter, file), (Counts{0, 2, (6 << 20) - 2, 6 << 20, 1 << 20}));
}

TEST_P(Counting, StartsAtThePositionAndLeavesItAtTheEnd) {
  Counter& counter = make_counter(enter({}, {.words = true, .bytes = true}));
  Counter& sizer = make_counter(enter({}, {.bytes = true}));
  // Whole, the first three bytes are a space. From the position on, two of them are a word.
  const int file = file_with("\u2003" + std::string(large, ' '));
  for (const auto& [one, words] : {std::pair<Counter*, U64>(&counter, 1), {&sizer, 0}}) {
    lseek(file, 1, SEEK_SET);
    EXPECT_EQ(count(*one, file), (Counts{.words = words, .bytes = large + 2}));
    EXPECT_EQ(count(*one, file), Counts{});
  }
}

TEST_P(Counting, FollowsAFileThatShrinksOrGrows) {
  Counter& counter = make_counter(enter({}));
  const std::string unit = random_text(3, 10'000) + '\n';
  for (const std::size_t size : {std::size_t{0}, large / 3, large + (1 << 20)}) {
    std::atomic<U64> heard = 0;
    Input input(file_with(std::string(large, 'a')), [&](U64 bytes) { heard += bytes; });
    const Repeated changed(unit, size);
    sandbox_.write("text", changed.text);
    EXPECT_EQ(counter.count(input), changed.counts);
    EXPECT_FALSE(input.error());
    EXPECT_EQ(heard, changed.text.size());
  }
}

TEST_P(Counting, AFileThatIsEmptiedMidwayGivesTheCountsOfAPrefix) {
  Counter& counter = make_counter(enter({}, {.lines = true, .bytes = true}));
  std::string text(large, 'a');
  std::fill_n(text.begin(), 1 << 20, '\n');
  const int file = file_with(text, O_RDWR);
  Input input(file, [&](U64 /*bytes*/) { EXPECT_EQ(ftruncate(file, 0), 0); });
  const Counts counts = counter.count(input);
  EXPECT_FALSE(input.error());
  EXPECT_EQ(counts.lines, std::min<U64>(counts.bytes, 1 << 20));
}

TEST_P(Counting, ReportsAFailedReadAndStaysUsable) {
  Counter& counter = make_counter(enter({}));
  Input input(file_with(std::string(large, 'a'), O_WRONLY));
  EXPECT_EQ(counter.count(input), Counts{});
  EXPECT_EQ(input.error(), std::errc::bad_file_descriptor);
  EXPECT_EQ(count(counter, file_with("a b\n")), (Counts{1, 2, 4, 4, 3}));
}

TEST_P(Counting, ResidentTextMayComeInUnalignedParts) {
  Runtime runtime;
  for (const Wanted wanted : {everything, Wanted{.words = true}, Wanted{.characters = true}}) {
    const Alphabet alphabet = enter({}, wanted);
    ResidentCounter counter(runtime, alphabet, place());
    for (const std::size_t parts : {1, 2, 37}) {
      const std::string text = random_text(parts, parts == 37 ? 100 : 70'001);
      const auto whole = runtime.data(as_text(text));
      for (const auto& part : whole.split(parts)) counter.add(part);
      EXPECT_EQ(counter.finish(), alphabet.only_wanted(reference_counts(text, {}))) << parts;
    }
  }
}

TEST_P(Counting, FindsTheLongestLineAmongOthersThatLookWider) {
  Runtime runtime;
  const Alphabet alphabet = enter({});
  ResidentCounter counter(runtime, alphabet, place());
  std::mt19937 random(1);
  for (unsigned round = 0; round < 60; ++round) {
    // Each has three bytes, and they have 0, 1 and 2 columns.
    constexpr std::array characters{"\u200B", "\u201C", "語"};
    const std::size_t one_in = 1 + random() % 300;
    std::string text;
    while (text.size() < 40'000) {
      const bool is_odd = random() % one_in == 0;
      for (auto left = random() % (is_odd ? 10 + 3 * round : 10); left > 0; --left)
        text += random() % 30 == 0 ? "\t"
                : is_odd           ? characters.at(random() % (1 + round % 3))
                                   : "a";
      text += '\n';
    }
    counter.add(runtime.data(as_text(text)));
    ASSERT_EQ(counter.finish(), reference_counts(text, {})) << round;
  }
}

INSTANTIATE_TEST_SUITE_P(Places, Counting, ::testing::Values("cpu", "cuda", "opencl"),
                         [](const auto& place) { return place.param; });

TEST(CudaMemory, IsCountedWhereItLiesAtAnyAlignment) {
  const Alphabet alphabet = enter({});
  Runtime runtime;
  EXPECT_THROW(ResidentCounter(runtime, alphabet, cpu).add_cuda_memory({}), Error);
  const BackendInfo info = probe(cuda::backend());
  if (info.devices.empty()) GTEST_SKIP() << info.why_absent;
#if PLAIT_HAS_CUDA
  const std::string text = random_text(8, 300'000);
  void* memory = nullptr;
  ASSERT_EQ(cudaMalloc(&memory, text.size()), cudaSuccess);
  const std::unique_ptr<void, cudaError_t (*)(void*)> owner(memory, cudaFree);
  ASSERT_EQ(cudaMemcpy(memory, text.data(), text.size(), cudaMemcpyHostToDevice), cudaSuccess);
  ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  ResidentCounter counter(runtime, alphabet, cuda::device(0));
  for (std::size_t first = 0; first < 70; ++first) {
    const std::size_t size = first % 2 == 0 ? first : text.size() - first;
    counter.add_cuda_memory({static_cast<const U8*>(memory) + first, size});
    EXPECT_EQ(counter.finish(), reference_counts(text.substr(first, size), {})) << first;
  }
#endif
}

}  // namespace
}  // namespace plait::wc
