#include <gtest/gtest.h>

#include <sstream>
#include <string>
#include <vector>

#include "cg/assemble.hpp"

namespace {

using Dense = std::vector<double>;

const std::string general = "%%MatrixMarket matrix coordinate real general\n";
const std::string symmetric = "%%MatrixMarket matrix coordinate real symmetric\n";

/// Row by row.
Dense read(const std::string& text) {
  std::istringstream input(text);
  const cg::SparseMatrix matrix = cg::assemble(cg::read_matrix_market(input, "a.mtx"));
  const auto a = matrix.view();
  Dense dense(a.rows * a.cols);
  for (std::size_t i = 0; i < a.rows; ++i)
    for (std::size_t k = a.row_begin(i); k < a.row_end(i); ++k)
      dense.at(i * a.cols + a.columns[k]) = a.values[k];
  return dense;
}

testing::AssertionResult refused(const std::string& text, int line, const std::string& words) {
  try {
    read(text);
    return testing::AssertionFailure() << "it was accepted";
  } catch (const cg::FileError& error) {
    const std::string message = error.what();
    return testing::AssertionResult(message.starts_with("a.mtx:" + std::to_string(line) + ": ") &&
                                    message.find(words) != std::string::npos)
           << message;
  }
}

TEST(MatrixMarket, ReadsEntriesInAnyOrder) {
  EXPECT_EQ(read(general + "2 2 4\n2 2 3\n1 2 -1\n2 1 -1\n1 1 2"), (Dense{2, -1, -1, 3}));
}

TEST(MatrixMarket, MirrorsEitherTriangle) {
  EXPECT_EQ(read(symmetric + "3 3 5\n1 1 4\n2 1 1\n2 2 5\n2 3 2\n3 3 6\n"),
            (Dense{4, 1, 0, 1, 5, 2, 0, 2, 6}));
}

TEST(MatrixMarket, SumsRepeatedEntries) {
  EXPECT_EQ(read(symmetric + "2 2 5\n1 1 -1\n2 1 1\n2 2 9\n1 1 5\n2 1 0.5\n"),
            (Dense{4, 1.5, 1.5, 9}));
}

TEST(MatrixMarket, ReadsIntegersAndPatterns) {
  EXPECT_EQ(read("%%MatrixMarket matrix coordinate integer general\n1 1 1\n1 1 7\n"), Dense{7});
  EXPECT_EQ(read("%%MatrixMarket matrix coordinate pattern symmetric\n2 2 3\n1 1\n2 1\n2 2\n"),
            (Dense{1, 1, 1, 1}));
}

TEST(MatrixMarket, IgnoresCommentsSpacingCaseAndWindowsHabits) {
  EXPECT_EQ(read("\xef\xbb\xbf%%MATRIXMARKET Matrix COORDINATE Real General\r\n% by me\r\n\r\n"
                 "  2\t2  2 \r\n1 1 2 % first\r\n%\r\n \r\n+2 02 3\r\n\r\n% end"),
            (Dense{2, 0, 0, 3}));
}

TEST(MatrixMarket, ReadsNumbersAsCAndFortranWriteThem) {
  for (const char* number : {"150", "+150.", "1.5E2", ".15e+3", "1.5D+02", "1500d-1", "0.15+003"})
    EXPECT_EQ(read(general + "1 1 1\n1 1 " + number), Dense{150}) << number;
  EXPECT_EQ(read(general + "1 1 1\n1 1 0.25-100"), Dense{0.25e-100});
}

TEST(MatrixMarket, RefusesOtherKindsOfFile) {
  EXPECT_TRUE(refused("", 1, "empty"));
  EXPECT_TRUE(refused("%%MatrixMarket matrix coordinate real general\r1 1 1\r1 1 1\r", 1, "CR"));
  EXPECT_TRUE(refused("1 1 1\n1 1 1\n", 1, "%%MatrixMarket"));
  EXPECT_TRUE(refused("%%MatrixMarket matrix coordinate real\n", 1, "SYMMETRY"));
  EXPECT_TRUE(refused("%%MatrixMarket matrix array real general\n", 1, "'array'"));
  EXPECT_TRUE(refused("%%MatrixMarket matrix coordinate complex general\n", 1, "'complex'"));
  EXPECT_TRUE(refused("%%MatrixMarket matrix coordinate real skew-symmetric\n", 1, "'skew-"));
}

TEST(MatrixMarket, RefusesABadSizeBeforeItAllocates) {
  EXPECT_TRUE(refused(general + "%\n2 3 1\n", 3, "not square"));
  EXPECT_TRUE(refused(general + "0 0 0\n", 2, "from 1 to"));
  EXPECT_TRUE(refused(general + "100000001 100000001 1\n", 2, "to 100000000,"));
  EXPECT_TRUE(refused(general + "1 1 99999999999999999999\n", 2, "to 1000000000,"));
  EXPECT_TRUE(refused(general + "100000000 100000000 1000000000\n", 2, "cut off"));
  EXPECT_TRUE(refused(general + "100000000 100000000 1\n1 1 1\n", 2, "no entry (2, 2)"));
}

TEST(MatrixMarket, RefusesTooFewOrTooManyEntries) {
  EXPECT_TRUE(refused(general, 1, "cut off"));
  EXPECT_TRUE(refused(general + "2 2 2\n1 1 1\n", 3, "cut off after 1 of 2"));
  EXPECT_TRUE(refused(general + "2 2 2\n1 1 1\n2 2", 4, "ROW COLUMN VALUE"));
  EXPECT_TRUE(refused(general + "1 1 1\n1 1 1 0\n", 3, "found 4"));
  EXPECT_TRUE(refused(general + "1 1 1\n1 1 1\n1 1 1\n", 4, "more entries"));
}

TEST(MatrixMarket, RefusesBadIndicesAndValues) {
  EXPECT_TRUE(refused(general + "2 2 1\n0 1 1\n", 3, "row must be a whole number from 1 to 2"));
  EXPECT_TRUE(refused(general + "2 2 1\n1 3 1\n", 3, "column must"));
  EXPECT_TRUE(refused(general + "2 2 1\n1.5 1 1\n", 3, "'1.5'"));
  for (const char* number : {"nan", "-inf", "1e999", "1,5", "1.5e", "1-2", "+-1", "0x10"})
    EXPECT_TRUE(refused(general + "1 1 1\n1 1 " + number, 3, number));
  EXPECT_TRUE(refused(general + "1 1 2\n1 1 1e308\n1 1 1e308\n", 4, "overflows"));
}

TEST(MatrixMarket, RefusesWhatCannotBeSymmetricPositiveDefinite) {
  EXPECT_TRUE(refused(general + "2 2 3\n1 1 2\n2 2 2\n2 1 1\n", 5, "(2, 1) is 1, but (1, 2) is 0"));
  EXPECT_TRUE(refused(general + "2 2 2\n1 1 2\n2 2 -2\n", 4, "not positive definite"));
  EXPECT_TRUE(refused(general + "3 3 2\n1 1 2\n3 3 2\n", 2, "no entry (2, 2)"));
  EXPECT_TRUE(refused(symmetric + "2 2 4\n1 1 2\n2 1 1\n1 2 1\n2 2 2\n", 5, "one triangle"));
}

TEST(MatrixMarket, AllowsAsymmetryFromRounding) {
  EXPECT_EQ(read(general + "2 2 3\n1 1 2\n2 2 2\n2 1 1e-17\n"), (Dense{2, 0, 1e-17, 2}));
}

}  // namespace
