#include "wc/counter.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdio>
#include <functional>
#include <utility>

#include <plait/cuda.hpp>

#include "testing/sandbox.hpp"
#include "wc/tests/reference.hpp"

namespace plait::wc {
namespace {

constexpr Rules utf8{.utf8 = true, .no_break = true};
constexpr std::size_t large = Counter::parallel_from + 12345;

/// Lets a test change the file after its size has been taken.
class Interrupted final : public Engine {
 public:
  Interrupted(std::unique_ptr<Engine> engine, std::function<void()> change)
      : engine_(std::move(engine)), change_(std::move(change)) {}

  Counts count_extent(Input& input) override {
    change_();
    return engine_->count_extent(input);
  }
  Counts count_rest(Input& input, Window& window) override {
    return engine_->count_rest(input, window);
  }

 private:
  std::unique_ptr<Engine> engine_;
  std::function<void()> change_;
};

class Counting : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() != "cuda") return;
    const BackendInfo info = probe(cuda::backend());
    if (info.devices.empty()) GTEST_SKIP() << info.why_absent;
  }

  void TearDown() override {
    for (const int descriptor : descriptors_) close(descriptor);
  }

  static std::unique_ptr<Engine> engine(Rules rules) {
    if (GetParam() == "cpu") return cpu_engine(rules);
    return staged_engine(rules, GetParam() == "cuda" ? cuda::device() : cpu);
  }
  static Counter counter(Rules rules = utf8) { return {rules, engine(rules)}; }

  int file_with(std::string_view text, int flags = O_RDONLY) {
    sandbox_.write("text", text);
    return descriptors_.emplace_back(open(sandbox_.path("text").c_str(), flags));
  }

  Counts count_piped(Counter& with, std::string_view text) {
    sandbox_.write("text", text);
    FILE* pipe = popen(("cat '" + sandbox_.path("text").string() + "'").c_str(), "r");
    const Result result = with.count(fileno(pipe));
    EXPECT_EQ(pclose(pipe), 0);
    return result.counts;
  }

  testing::Sandbox sandbox_;
  std::vector<int> descriptors_;
};

TEST_P(Counting, FilesAndPipesMatchTheReference) {
  const std::string whole = random_text(1, large);
  for (const Rules rules : all_rules) {
    Counter one = counter(rules);
    for (const std::size_t size :
         std::array<std::size_t, 7>{0, 1, 17, 4097, 256 << 10, Counter::parallel_from, large}) {
      const auto text = std::string_view(whole).substr(0, size);
      const Counts expected = reference_counts(text, rules);
      const Result result = one.count(file_with(text));
      EXPECT_FALSE(result.error);
      EXPECT_EQ(result.counts, expected) << rules;
      EXPECT_EQ(count_piped(one, text), expected) << rules;
    }
  }
}

TEST_P(Counting, ABlockMayEndAtAnyByteOfAWordOrSpace) {
  // Its length is odd, so the ends of successive blocks fall on all of its bytes.
  const std::string_view unit = "ab\u2003\u3000c\u00A0\xE2\n";
  ASSERT_EQ(unit.size(), 13);
  constexpr std::uint64_t units = 3'000'000;  // More than the staged engine holds at a time.
  std::string text;
  for (std::uint64_t i = 0; i < units; ++i) text += unit;
  const Counts expected{units, 3 * units, text.size()};
  Counter one = counter();
  EXPECT_EQ(one.count(file_with(text)).counts, expected);
  EXPECT_EQ(count_piped(one, text), expected);
}

TEST_P(Counting, StartsAtThePositionAndLeavesItAtTheEnd) {
  // Whole, the first three bytes are a space. From the position on, two of them are a word.
  const std::string text = "\u2003 " + random_text(2, large);
  const int file = file_with(text);
  Counter one = counter();
  lseek(file, 1, SEEK_SET);
  EXPECT_EQ(one.count(file).counts, reference_counts(text.substr(1), utf8));
  EXPECT_EQ(one.count(file).counts, Counts{});
  lseek(file, 1, SEEK_SET);
  EXPECT_EQ(one.measure(file).counts.bytes, text.size() - 1);
  EXPECT_EQ(one.measure(file).counts.bytes, 0);
}

TEST_P(Counting, FollowsAFileThatShrinksOrGrows) {
  const std::string text = random_text(3, 2 * large);
  for (const std::size_t size : {std::size_t{0}, large / 2, 2 * large}) {
    const auto changed = std::string_view(text).substr(0, size);
    Counter one(utf8, std::make_unique<Interrupted>(engine(utf8),
                                                    [&] { sandbox_.write("text", changed); }));
    const Result result = one.count(file_with(text.substr(0, large)));
    EXPECT_FALSE(result.error);
    EXPECT_EQ(result.counts, reference_counts(changed, utf8));
  }
}

TEST_P(Counting, ReportsAFailedReadAndStaysUsable) {
  Counter one = counter();
  const Result result = one.count(file_with(std::string(large, 'a'), O_WRONLY));
  EXPECT_EQ(result.error, std::errc::bad_file_descriptor);
  EXPECT_EQ(result.counts, Counts{});
  EXPECT_EQ(one.count(file_with("a b\n")).counts, (Counts{1, 2, 4}));
}

INSTANTIATE_TEST_SUITE_P(Engines, Counting, ::testing::Values("cpu", "staged", "cuda"),
                         [](const auto& engine) { return engine.param; });

}  // namespace
}  // namespace plait::wc
