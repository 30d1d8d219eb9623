#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <thread>
#include <vector>

#include "common/output_file.hpp"
#include "common/program.hpp"
#include "common/progress.hpp"
#include "testing/sandbox.hpp"

namespace plait::tool {
namespace {

using ::testing::ExitedWithCode;
using ::testing::HasSubstr;
using ::testing::KilledBySignal;
using ::testing::ThrowsMessage;

class Output : public ::testing::Test {
 protected:
  [[nodiscard]] std::string path(const char* name) const { return sandbox_.path(name); }
  std::string shell(const std::string& command) { return sandbox_.run(command).out; }
  std::string listing() { return shell("ls -A | grep -vx '.out\\|.err'"); }
  static void save(const std::string& name, std::string_view bytes) {
    OutputFile file(name);
    file.write(bytes);
    file.commit();
  }

  testing::Sandbox sandbox_;
};

TEST_F(Output, ReplacesTheOldFileOnlyAtCommitAndKeepsItsMode) {
  shell("printf old >a; chmod 660 a");
  OutputFile file(path("a"));
  file.write("new");
  EXPECT_EQ(shell("cat a"), "old");
  file.commit();
  EXPECT_EQ(shell("cat a; stat -c %a a"), "new660\n");
  EXPECT_EQ(listing(), "a\n");
}

TEST_F(Output, LeavesNothingWithoutCommit) {
  OutputFile(path("a")).write("half");
  EXPECT_EQ(listing(), "");
}

TEST_F(Output, LeavesNothingAfterASignal) {
  const auto interrupted = [&] {
    std::signal(SIGTERM, SIG_DFL);
    const OutputFile file(path("a"));
    std::raise(SIGTERM);
  };
  EXPECT_EXIT(interrupted(), KilledBySignal(SIGTERM), "");
  EXPECT_EQ(listing(), "");
}

TEST_F(Output, ReportsAFileThatCannotGrow) {
  const auto limited = [&] {
    const rlimit limit{4096, 4096};
    setrlimit(RLIMIT_FSIZE, &limit);
    _exit(run("tool", [&] { return save(path("a"), std::string(5000, 'x')), 0; }));
  };
  EXPECT_EXIT(limited(), ExitedWithCode(1), "tool: cannot write .*/a: File too large");
  EXPECT_EQ(listing(), "");
}

TEST_F(Output, NamesWhatCannotBeWritten) {
  EXPECT_THAT([&] { save("/dev/full", "x"); }, ThrowsMessage<std::exception>(HasSubstr("space")));
  for (const char* name : {"missing/a", "missing/", "."})
    EXPECT_THAT([&] { save(path(name), "x"); }, ThrowsMessage<std::exception>(HasSubstr(name)));
  EXPECT_EQ(listing(), "");
}

TEST_F(Output, WritesThroughALinkToAFileThatDoesNotExistYet) {
  shell("ln -s real link");
  save(path("link"), "new");
  EXPECT_EQ(shell("cat real; readlink link"), "newreal\n");
}

TEST_F(Output, AppendsToTheFileBehindStandardOutput) {
  shell("printf old >log");
  const auto redirected = [&] {
    dup2(open(path("log").c_str(), O_WRONLY | O_APPEND), STDOUT_FILENO);
    save("/dev/stdout", "new");
    _exit(0);
  };
  EXPECT_EXIT(redirected(), ExitedWithCode(0), "");
  EXPECT_EQ(shell("cat log"), "oldnew");
}

TEST_F(Output, ReportsAClosedStandardOutput) {
  const auto closed = [&] {
    close(STDOUT_FILENO);
    _exit(run("tool", [&] { return save("/dev/null", "x"), save("-", "x"), 0; }));
  };
  EXPECT_EXIT(closed(), ExitedWithCode(1), "cannot write -: Bad file descriptor");
}

TEST_F(Output, MayNotBeAnInputOrAnotherOutputUnderAnyName) {
  shell("touch in; ln in hard; ln -s in soft; ln -s new ahead");
  const auto check = [&](const char* first, const char* second) {
    check_outputs(std::vector{path(first), path(second)}, std::vector{path("in")});
  };
  const auto overwrites = [](const char* what) {
    return ThrowsMessage<std::runtime_error>(HasSubstr(what));
  };
  EXPECT_THAT([&] { check("new", "hard"); }, overwrites("the input"));
  EXPECT_THAT([&] { check("new", "soft"); }, overwrites("the input"));
  EXPECT_THAT([&] { check("new", "missing/../soft"); }, overwrites("the input"));
  EXPECT_THAT([&] { check("new", "ahead"); }, overwrites("the output"));
  EXPECT_NO_THROW(check("new", "other"));
  EXPECT_NO_THROW(check("/dev/null", "/dev/null"));
}

TEST(ProgressBar, ShowsOnATerminalOnlyAndIsWiped) {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  ASSERT_EQ(unlockpt(terminal), 0);
  const int standard_error = dup(STDERR_FILENO);
  const int screen = open(ptsname(terminal), O_WRONLY | O_NOCTTY);
  {
    close(STDERR_FILENO);
    Progress unseen("piped", 4);
    dup2(screen, STDERR_FILENO);
    Progress shown("counting", 4);
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    unseen.advance(1);
    shown.advance(2);
  }
  EXPECT_EQ(write(screen, "$", 1), 1);
  dup2(standard_error, STDERR_FILENO);
  std::string seen;
  for (char c = 0; read(terminal, &c, 1) == 1 && c != '$';) seen += c;
  EXPECT_EQ(seen, "\rcounting [###############               ] 50%\033[K\r\033[K");
  for (const int descriptor : {terminal, standard_error, screen}) close(descriptor);
}

}  // namespace
}  // namespace plait::tool
