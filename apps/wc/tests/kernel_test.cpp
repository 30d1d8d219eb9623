#include <gtest/gtest.h>

#include <vector>

#include "wc/simd_kernel.hpp"
#include "wc/tests/reference.hpp"

namespace plait::wc {
namespace {

class Kernels : public ::testing::TestWithParam<SimdKernel> {
 protected:
  /// Each piece gets an allocation of its own, so that sanitizers see a read beyond it.
  static Counts count(std::initializer_list<std::string_view> pieces, Rules rules) {
    Counts counts;
    Window window = start_of_text;
    for (const auto piece : pieces) {
      const std::vector<std::uint8_t> bytes(piece.begin(), piece.end());
      counts += GetParam().count(bytes, window, rules);
      window = slide(window, bytes);
    }
    if (in_word(window, rules)) ++counts.words;
    return counts;
  }
};

TEST_P(Kernels, CountAKnownText) {
  std::string text;
  for (int i = 0; i < 100; ++i) text += "one two\u2003three\u00A0four \xFF\n";
  EXPECT_EQ(count({text}, {.utf8 = true, .no_break = true}), (Counts{100, 500, 2400}));
  EXPECT_EQ(count({text}, {.utf8 = true, .no_break = false}), (Counts{100, 400, 2400}));
  EXPECT_EQ(count({text}, {.utf8 = false, .no_break = true}), (Counts{100, 400, 2400}));
  EXPECT_EQ(count({text}, {.utf8 = false, .no_break = false}), (Counts{100, 300, 2400}));
}

TEST_P(Kernels, MatchTheReferenceAtEveryLength) {
  for (unsigned size = 0; size < 1300; ++size) {
    const std::string text = random_text(size, size);
    for (const Rules rules : all_rules)
      ASSERT_EQ(count({text}, rules), reference_counts(text, rules)) << size << ", " << rules;
  }
}

TEST_P(Kernels, GiveTheSameCountsWhereverTheTextIsCut) {
  const std::string owned = random_text(7, 6000);
  const std::string_view text = owned;
  for (const Rules rules : all_rules) {
    const Counts expected = reference_counts(text, rules);
    for (std::size_t cut = 0; cut < 1500; ++cut)
      ASSERT_EQ(count({text.substr(0, cut), text.substr(cut, 1), text.substr(cut + 1)}, rules),
                expected)
          << cut << ", " << rules;
  }
}

TEST_P(Kernels, KnowEveryCharacterOfTheBasicPlane) {
  for (char32_t first = 0; first < 0x10000; first += 64) {
    std::string text(64, 'a');
    for (char32_t character = first; character < first + 64; ++character)
      text += encode(character) + 'a';
    text += std::string(64, 'a');
    for (const Rules rules : all_rules)
      ASSERT_EQ(count({text}, rules), reference_counts(text, rules))
          << std::uint32_t{first} << ", " << rules;
  }
}

INSTANTIATE_TEST_SUITE_P(Simd, Kernels, ::testing::ValuesIn(simd_kernels()),
                         [](const auto& kernel) { return kernel.param.name; });

}  // namespace
}  // namespace plait::wc
