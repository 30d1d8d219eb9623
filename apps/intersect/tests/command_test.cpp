#include <gtest/gtest.h>

#include <plait/cuda.hpp>
#include <plait/opencl.hpp>

#include "intersect/tests/reference.hpp"
#include "testing/sandbox.hpp"

namespace plait::intersect {
namespace {

class Command : public ::testing::Test {
 protected:
  Command() {
    box.write("a", "-1\n2\n2\n2\n5\n18446744073709551615\n");
    box.write("b", "-1, 2, 2, 3, 5, 5\n");
  }

  void expect_output(const std::string& command, const std::string& out,
                     const std::string& err = "") const {
    const auto outcome = box.run(command);
    EXPECT_EQ(outcome.status, 0) << command;
    EXPECT_EQ(outcome.out, out) << command;
    EXPECT_EQ(outcome.err, err) << command;
  }

  void expect_failure(const std::string& command, const std::string& cause) const {
    const auto outcome = box.run(command);
    EXPECT_EQ(outcome.status, 1) << command;
    EXPECT_EQ(outcome.out, "") << command;
    EXPECT_NE(outcome.err.find(cause), std::string::npos) << command << " says " << outcome.err;
  }

  void expect_modes(const std::string& tool) const {
    expect_output(tool + " a b", "-1\n2\n2\n5\n");
    expect_output(tool + " --unique a b a", "-1\n2\n5\n");
    expect_output(tool + " --mask a b", "1\n1\n1\n0\n1\n1\n");
  }

  testing::Sandbox box;
};

TEST_F(Command, PrintsCommonElementsCountsAndMasks) {
  expect_modes("plait-intersect");
  expect_output("plait-intersect --count a b", "4\n");
  expect_output("plait-intersect --count --mask a b", "5\n");
  expect_output("plait-intersect --count a /dev/null", "0\n");
  expect_output("echo 5 9 -1 | plait-intersect --sort --mask a -", "1\n0\n1\n");
}

TEST_F(Command, GivesTheSameOnCuda) {
  if (probe(cuda::backend()).devices.empty()) GTEST_SKIP() << "no GPU";
  expect_modes("plait-intersect --device cuda");
}

TEST_F(Command, GivesTheSameOnOpenCl) {
  if (probe(opencl::backend()).devices.empty()) GTEST_SKIP() << "no OpenCL device";
  expect_output("plait-intersect --device opencl a b", "-1\n2\n2\n5\n");
}

TEST_F(Command, NotesAHeader) {
  expect_output(
      "echo id | plait-intersect a -", "",
      "plait-intersect: standard input:1: note: skipped the header 'id'; the list is empty\n");
  expect_output("printf 'Report\\nid\\n5\\n' | plait-intersect a -", "5\n",
                "plait-intersect: standard input:2: note: skipped 2 lines of header, up to 'id'\n");
}

TEST_F(Command, ReadsRawIntegersButNeverTextAsThose) {
  box.write("raw", raw_of({{true, 5}, {false, ~0ULL}}, 8));
  box.write("eight", "Größe\n1\n2\n3\n4\n");
  expect_output("cat raw | plait-intersect --type uint64 raw -", "5\n18446744073709551615\n");
  expect_output("plait-intersect --sort --type int64,auto raw a", "-1\n5\n");
  expect_failure("plait-intersect --type uint64 raw eight", "eight: it looks like text");
  expect_failure("head -c 15 raw | plait-intersect --type u64 raw -", "no multiple of 8");
  expect_failure("plait-intersect raw a", "--type");
}

TEST_F(Command, ReadsStandardInputFromItsPosition) {
  expect_output("{ read -r line; plait-intersect - b; } <a", "2\n2\n5\n");
}

TEST_F(Command, RefusesWhatMakesNoSense) {
  expect_failure("plait-intersect a", "two lists");
  expect_failure("true | plait-intersect - /dev/stdin", "only one");
  expect_failure("plait-intersect - -", "only one");
  expect_failure("plait-intersect --mask a b a", "exactly two");
  expect_failure("plait-intersect --mask --unique a b", "excludes");
  expect_failure("plait-intersect --type float a b", "--type: float not in");
  expect_failure("plait-intersect --output= a b b", "--output: the value is empty");
  expect_failure("plait-intersect a absent", "absent: No such file");
  expect_failure("plait-intersect a .", "Is a directory");
  expect_failure("PLAIT_MAX_DEVICES=0 plait-intersect --device cuda a b", "no CUDA device");
  expect_failure("plait-intersect a b >/dev/full", "No space left");
}

TEST_F(Command, DisorderPastTheEndOfTheOtherListIsStillAnError) {
  expect_failure("{ seq 300000; echo 3; } | plait-intersect b -",
                 "standard input:300001: not sorted");
}

TEST_F(Command, SaysSoIfAnErrorComesAfterOutput) {
  const auto outcome = box.run(
      "yes 1000000000000000000 | head -n 600000 >c; { cat c; echo 3; } | "
      "PLAIT_CPU_WORKERS=1 plait-intersect c - -o /dev/null");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_NE(outcome.err.find("discard it"), std::string::npos);
  EXPECT_NE(outcome.err.find(":600001: not sorted"), std::string::npos);
}

TEST_F(Command, StreamsEndlessInputAndEndsQuietlyOnAClosedPipe) {
  expect_output("yes 7 2>&- | { yes 7 2>&- | plait-intersect - /dev/fd/3; } 3<&0 | head -n 2",
                "7\n7\n");
}

TEST_F(Command, TheOutputFileIsWholeOrUntouched) {
  expect_output("plait-intersect a b -o out && cat out", "-1\n2\n2\n5\n");
  expect_failure("echo 2 1 | plait-intersect a - -o out", "not sorted");
  expect_failure("echo 2 1 | plait-intersect a - -o new", "not sorted");
  expect_failure("plait-intersect a b -o ./b", "would overwrite the input b");
  // The tool opens its inputs after its output, so the signal finds a draft.
  expect_output(
      "mkfifo pipe; plait-intersect a pipe -o new & exec 3>pipe; kill $!; wait 2>&-; cat out b; ls "
      "-A",
      "-1\n2\n2\n5\n-1, 2, 2, 3, 5, 5\n.err\n.out\na\nb\nout\npipe\n");
}

}  // namespace
}  // namespace plait::intersect
