#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdio>
#include <fstream>
#include <utility>

#include <plait/cuda.hpp>

#include "testing/sandbox.hpp"
#include "wc/tests/reference.hpp"

namespace plait::wc {
namespace {

using ::testing::HasSubstr;

class Command : public ::testing::Test {
 protected:
  Command() {
    sandbox_.write("a", "one two\nthree");
    sandbox_.write("b", std::string(100, '\n'));
  }

  /// In the command, "$WC" is plait-wc.
  testing::Outcome run(const std::string& command) {
    return sandbox_.run("WC='" PLAIT_TOOL "'; IFS=; " + command);
  }

  std::string output(const std::string& command) {
    const auto outcome = run(command);
    EXPECT_EQ(outcome.status, 0) << command;
    EXPECT_EQ(outcome.err, "") << command;
    return outcome.out;
  }

  testing::Sandbox sandbox_;
};

TEST_F(Command, PrintsTheChosenCountsInAFixedOrder) {
  EXPECT_EQ(output("$WC a"), " 1  3 13 a\n");
  EXPECT_EQ(output("$WC -cl a"), " 1 13 a\n");
  EXPECT_EQ(output("$WC a --words"), "3 a\n");
  EXPECT_EQ(output("$WC --bytes --lines -l --device cpu a"), " 1 13 a\n");
}

TEST_F(Command, TotalsSeveralFiles) {
  EXPECT_EQ(output("$WC a b"), "  1   3  13 a\n100   0 100 b\n101   3 113 total\n");
}

TEST_F(Command, ReadsStandardInput) {
  EXPECT_EQ(output("$WC <a"), " 1  3 13\n");
  EXPECT_EQ(output("cat a | $WC"), "      1       3      13\n");
  EXPECT_EQ(output("$WC -l - b - <a"), "  1 -\n100 b\n  0 -\n101 total\n");
}

TEST_F(Command, TheLocaleDecidesWhatASpaceIs) {
  sandbox_.write("u", "a\u2003b\u3000c\u202Fd");
  EXPECT_EQ(output("$WC -w u"), "1 u\n");
  EXPECT_EQ(output("LC_ALL=C.UTF-8 $WC -w u"), "4 u\n");
  EXPECT_EQ(output("LC_ALL=C.UTF-8 POSIXLY_CORRECT=1 $WC -w u"), "3 u\n");
}

TEST_F(Command, TakesOddNamesLiterally) {
  for (const char* name : {"[a,b]", "-l", "x\ny"}) sandbox_.write(name, "z");
  EXPECT_EQ(output("$WC -c '[a,b]' x?y -- -l"), "1 [a,b]\n1 'x'$'\\n''y'\n1 -l\n3 total\n");
}

TEST_F(Command, CountsFilesThatMisstateTheirSize) {
  EXPECT_EQ(output("$WC -l /proc/version"), "1 /proc/version\n");
  EXPECT_EQ(output("$WC -c </proc/version"), output("cat /proc/version | $WC -c"));
}

TEST_F(Command, CountsOver4GiBInLittleMemory) {
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
  GTEST_SKIP() << "sanitizers multiply time and memory";
#endif
  std::ofstream(sandbox_.path("sparse")).seekp(std::streamoff{1} << 32) << " end\n";
  EXPECT_EQ(output("$WC -c sparse"), "4294967301 sparse\n");
  // The limit stops a child whose heap outgrows it. Thread stacks count too.
  EXPECT_EQ(output("ulimit -d 125000; PLAIT_CPU_WORKERS=4 $WC sparse"),
            "         1          2 4294967301 sparse\n");
}

TEST_F(Command, ReportsAnUnreadableFileAndCountsTheRest) {
  const auto outcome = run("mkdir d; $WC -l missing d a");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.out, "      0 d\n      1 a\n      1 total\n");
  EXPECT_EQ(outcome.err,
            "plait-wc: missing: No such file or directory\nplait-wc: d: Is a directory\n");
}

TEST_F(Command, FailsWhenOutputCannotBeWritten) {
  for (const std::string arguments : {"a", "--help", "--version"}) {
    const auto outcome = run("$WC " + arguments + " >/dev/full");
    EXPECT_EQ(outcome.status, 1) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr("write error: No space left")) << arguments;
  }
}

TEST_F(Command, HasHelpAndVersion) {
  EXPECT_THAT(output("$WC --help"), HasSubstr("[FILE...]"));
  EXPECT_EQ(output("$WC --version"), "plait-wc " PLAIT_VERSION "\n");
}

TEST_F(Command, RejectsBadOptionsByName) {
  for (const auto& [arguments, culprit] :
       {std::pair("-lx", "-x"), {"--line-count", "--line-count"}, {"--device tpu", "tpu"}}) {
    const auto outcome = run(std::string("$WC a ") + arguments);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(culprit));
  }
}

TEST_F(Command, CudaWithoutAGpuIsAnError) {
  const auto outcome = run("CUDA_VISIBLE_DEVICES= $WC --device cuda a");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, ::testing::ContainsRegex("no [A-Za-z]+ device: [A-Za-z]"));
}

TEST_F(Command, CudaPrintsWhatTheCpuDoes) {
  const BackendInfo info = probe(cuda::backend());
  if (info.devices.empty()) GTEST_SKIP() << info.why_absent;
  sandbox_.write("r", random_text(4, 9'000'000));
  EXPECT_EQ(output("cat r | LC_ALL=C.UTF-8 $WC --device cuda a r -"),
            output("cat r | LC_ALL=C.UTF-8 $WC --device cpu a r -"));
}

TEST_F(Command, AgreesWithGnuWc) {
  std::pair version(0, 0);
  std::sscanf(run("wc --version").out.c_str(), "wc (GNU coreutils) %d.%d", &version.first,
              &version.second);
  if (version < std::pair(9, 11)) GTEST_SKIP() << "GNU wc 9.11 or later is not on PATH";

  // GNU wc miscounts a space that is cut by the end of its 256 KiB buffer, so these are shorter.
  for (unsigned seed = 0; seed < 20; ++seed)
    sandbox_.write(fmt::format("r{}", seed), random_text(seed, std::size_t{seed} * 13'001));
  for (const char* name : {"n\n", "n\n\t\x01\x7F é\xFF\\\"", "n'\n'x", "\nn"})
    sandbox_.write(name, "z");
  for (const std::string environment : {"LC_ALL=C", "LC_ALL=C.UTF-8", "LC_ALL=C POSIXLY_CORRECT=1",
                                        "LC_ALL=C.UTF-8 POSIXLY_CORRECT=1"}) {
    for (const char* command :
         {"$WC r*", "$WC -w r7", "$WC -lc a missing . b", "$WC -c . r9 ''", "$WC <r3", "$WC *n*",
          "cat a | $WC -w - b", "(read -r line; $WC; $WC -c) <r5", "$WC /dev/null /proc/version"}) {
      const auto ours = run("export " + environment + "; " + command);
      const auto theirs = run("export " + environment + "; WC=wc; " + command);
      EXPECT_EQ(ours.out, theirs.out) << environment << ' ' << command;
      EXPECT_EQ(ours.status, theirs.status) << environment << ' ' << command;
    }
  }
}

}  // namespace
}  // namespace plait::wc
