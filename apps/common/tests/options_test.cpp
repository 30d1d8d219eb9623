#include <gmock/gmock.h>

#include "cli/generate.hpp"
#include "cli/parse.hpp"
#include "cli/text.hpp"
#include "common/options.hpp"
#include "testing/sandbox.hpp"

namespace plait::cli {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::string awkward = R"(.Say 'a' "b" \fB\ [c]: $HOME $(touch d) `touch e` -f ~^)";

class Described : public ::testing::Test {
 protected:
  Described() {
    command_.options[1].is_operand = [](const std::string& word) { return word.ends_with(".png"); };
  }

  /// Returns the operands.
  Words read(const std::string& line) {
    Words words = split("demo " + line, ' ');
    std::vector<char*> argv;
    argv.reserve(words.size());
    for (std::string& word : words) argv.push_back(word.data());
    return parse(command_, static_cast<int>(argv.size()), argv.data()).value();
  }

  std::string refusal(const std::string& line) {
    try {
      read(line);
    } catch (const std::invalid_argument& error) {
      return error.what();
    }
    return "";
  }

  bool lacks(const std::string& program) { return box_.run("command -v " + program).status != 0; }

  /// What bash offers for the last of the words, of which `word` is typed, after `previous`.
  std::string bash(const std::string& words, const std::string& word, const std::string& previous) {
    box_.write("try", bash_completion(command_) + "compopt() { printf FILES; }\nCOMP_WORDS=(demo " +
                          words + ")\nCOMP_CWORD=$((${#COMP_WORDS[@]} - 1))\n_demo demo '" + word +
                          "' '" + previous + "'\nprintf %s \"${COMPREPLY[*]}\"\n");
    const auto outcome = box_.run("bash try");
    return outcome.out + outcome.err;
  }

  bool quiet_ = false;
  std::string output_, json_, device_;
  std::size_t count_ = 20;
  Words types_{"auto"};
  Command command_{
      .name = "demo",
      .summary = awkward,
      .operands = "FILE...",
      .options = {file("-o,--output", output_, "Write"), file("--json", json_, "Report"),
                  flag("-q,--quiet", quiet_, awkward), number("-n", count_, "Rounds", 1, 99),
                  list("--type", "TYPE", types_, {"auto", "int32", "int64"}, "Types"),
                  tool::device_option(device_, {"cuda"})},
      .notes = {awkward},
      .examples = {{awkward, awkward}},
      .statuses = {{"0", awkward}}};
  testing::Sandbox box_;
};

TEST_F(Described, OptionsAndOperandsMixAndTheLastValueWins) {
  EXPECT_THAT(read("[a,b] -qo x -n010 - --output=y --type int64,auto c --device cpu -- -q"),
              ElementsAre("[a,b]", "-", "c", "-q"));
  EXPECT_TRUE(quiet_);
  EXPECT_EQ(output_, "y");
  EXPECT_EQ(count_, 10);
  EXPECT_THAT(types_, ElementsAre("int64", "auto"));
  EXPECT_EQ(device_, "cpu");
}

TEST_F(Described, ANumberIsDecimalAlsoAfterASignAndZeros) {
  read("-n +010");
  EXPECT_EQ(count_, 10);
}

TEST_F(Described, AnOptionalValueLeavesOperandsAndOptionsAlone) {
  for (const char* line : {"--json a.png", "a.png --json", "--json -q a.png", "--json - a.png"}) {
    json_.clear();
    EXPECT_THAT(read(line), ElementsAre("a.png")) << line;
    EXPECT_EQ(json_, "-") << line;
  }
  EXPECT_THAT(read("--json out a.png"), ElementsAre("a.png"));
  EXPECT_EQ(json_, "out");
}

TEST_F(Described, SpacesSeparateAListWhereThereAreNoOperands) {
  command_.operands.clear();
  read("--type int32 int64,auto -q");
  EXPECT_THAT(types_, ElementsAre("int32", "int64", "auto"));
  EXPECT_THAT(refusal("-q stray"), HasSubstr("not expected: stray"));
}

TEST_F(Described, AMistakeNamesTheOptionAndWhatItTakes) {
  for (const std::string bad : {"0", "100", "-1", "1x", "0x1", "1.5", "99999999999999999999"})
    EXPECT_EQ(refusal("-n " + bad), "-n takes a whole number from 1 to 99, not \"" + bad + '"');
  EXPECT_THAT(refusal("--type auto,"), HasSubstr("--type: a part of auto, is empty"));
  EXPECT_THAT(refusal("--device cp"), HasSubstr("--device: cp not in {auto,cpu,cuda}"));
  EXPECT_THAT(refusal("--type auto,int"), HasSubstr("--type: int not in {auto,int32,int64}"));
  EXPECT_THAT(refusal("a --quite"), HasSubstr("--quite"));
  EXPECT_THAT(refusal("-o"), HasSubstr("--output"));
}

TEST_F(Described, AnEmptyValueNeverMakesTheNextFileAnOutput) {
  for (const char* line : {"--output= a b", "--output  a b", "-o  a b"})
    EXPECT_THAT(refusal(line), HasSubstr("--output: the value is empty")) << line;
  EXPECT_EQ(output_, "");
}

TEST_F(Described, HelpShowsChoicesAndDefaults) {
  const std::string help = help_text(command_);
  EXPECT_THAT(help, HasSubstr("Rounds (default: 20)"));
  EXPECT_THAT(help, HasSubstr("Where to compute: auto (the default), cpu or cuda"));
  EXPECT_THAT(help, HasSubstr("--json [FILE]"));
}

TEST_F(Described, BashCompletesOptionsChoicesAndFiles) {
  EXPECT_EQ(bash("--", "--", "demo"), "--output --json --quiet --type --device");
  EXPECT_EQ(bash("--device c", "c", "--device"), "cpu cuda");
  EXPECT_EQ(bash("--device =", "", "--device"), "auto cpu cuda");
  EXPECT_EQ(bash("--device = cu", "cu", "="), "cuda");
  EXPECT_EQ(bash("--type auto,i", "auto,i", "--type"), "auto,int32 auto,int64");
  EXPECT_EQ(bash("-n ''", "", "-n"), "");
  EXPECT_EQ(bash("--json --q", "--q", "--json"), "--quiet");
  EXPECT_EQ(bash("-o -x", "-x", "-o"), "FILES");
  EXPECT_EQ(bash("-q a", "a", "-q"), "FILES");
  EXPECT_EQ(bash("-- a --q", "--q", "a"), "FILES");
}

TEST_F(Described, RoffKeepsAwkwardTextAsItIs) {
  if (lacks("groff")) GTEST_SKIP() << "skipped: groff is not installed";
  box_.write("demo.1", man_page(command_, "2000-01-01"));
  const auto outcome = box_.run("groff -man -ww -Tutf8 -P-cbou -rLL=200n demo.1 >text");
  EXPECT_EQ(outcome.err, "");
  box_.write("awkward", awkward);
  EXPECT_EQ(box_.run("grep -cFf awkward text").out, "7\n");
}

TEST_F(Described, FishCompletesAndKeepsAwkwardTextAsItIs) {
  if (lacks("fish")) GTEST_SKIP() << "skipped: fish is not installed";
  box_.write("a b", "");
  box_.write("try", fish_completion(command_) + R"(
    for line in --q --device=cp '--type auto,int6' '-o a'; complete -C "demo $line"; end)");
  EXPECT_EQ(box_.run("HOME=$PWD fish --no-config try").out,
            "--quiet\t" + awkward + "\n--device=cpu\tWhere to compute\nauto,int64\tTypes\na b\n");
}

/// The tools that are built.
class Tool : public ::testing::TestWithParam<std::string> {};

TEST_P(Tool, HasEachOptionOfItsHelpInItsManPageAndCompletions) {
  if (GetParam().empty()) GTEST_SKIP() << "skipped: no tool is built";
  const testing::Sandbox box;
  box.write("check", R"sh(set -e
    share=$1 tool=$2
    $tool --help | sed -En 's/^ {2,10}(-., *)?--([a-z0-9-]+).*/\2/p' >names
    grep -qx version names
    for name in $(cat names); do
      sed 's/\\-/-/g' "$share/man/man1/$tool.1" | grep -qF -e "fB--$name\\"
      grep -qwe "--$name" "$share/bash-completion/completions/$tool"
      grep -qe ")--$name[=[]" "$share/zsh/site-functions/_$tool"
      grep -qe " -l $name " "$share/fish/vendor_completions.d/$tool.fish"
    done
    bash -n "$share/bash-completion/completions/$tool"
    $tool --help | awk '/generate/ || length > 80 { exit 1 }')sh");
  const auto outcome = box.run("sh -x check '" PLAIT_SHARE "' " + GetParam());
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

INSTANTIATE_TEST_SUITE_P(Each, Tool, ::testing::ValuesIn(split(PLAIT_TOOLS, ',')));

}  // namespace
}  // namespace plait::cli
