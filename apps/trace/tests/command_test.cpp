#include <random>

#include "trace/report.hpp"
#include "trace/tests/traced.hpp"

namespace plait::trace {
namespace {

class Command : public Traced {
 protected:
  void SetUp() override { box.write("v1.json", sample); }

  /// What the tool says about a file that it must refuse.
  [[nodiscard]] std::string refusal(std::string_view content) const {
    box.write("bad.json", content);
    const auto outcome = box.run("plait-trace bad.json --html out.html; echo $?; ls");
    EXPECT_EQ(outcome.out, "1\nbad.json\nv1.json\n");
    return outcome.err;
  }

  [[nodiscard]] std::string edited(std::string_view from, std::string_view to) const {
    return std::string(sample).replace(sample.find(from), from.size(), to);
  }

  const std::string sample = box.run("cat '" SAMPLES "/version1.json'").out;
  const std::string summary = box.run("cat '" SAMPLES "/version1.txt'").out;
};

// The sample has round times, so that its report can be checked by hand.
TEST_F(Command, ReportsOnATraceOfVersion1) {
  const auto outcome = box.run("plait-trace v1.json");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(outcome.out, summary);
  EXPECT_THAT(box.run("plait-trace --top 1 v1.json").out, HasSubstr("  (3 others)\n"));
}

TEST_F(Command, ReadsATraceThatOtherToolsHaveRewritten) {
  EXPECT_EQ(box.run("tr -d '\\n' <v1.json | plait-trace -").out, summary);
  EXPECT_EQ(
      box.run(R"((printf '\357\273\277'; sed 's/":/" : /g; s/$/\r/' v1.json) | plait-trace -)").out,
      summary);
  box.write("more.json",
            edited(R"("args":{"id")", R"("x":{"ts":[{"args":null}]},"args":{"y":[1],"id")"));
  EXPECT_EQ(box.run("plait-trace more.json").out, summary);
}

TEST_F(Command, JoinsTheFilesOfMachinesThatShareNoFolder) {
  for (const auto& [name, other] : {std::pair{"a.json", "2"}, {"b.json", "1"}})
    box.write(
        name,
        box.run(std::string(R"(sed '/"pid":)") + other + R"(/s/"ph":"."/"ph":"i"/' v1.json)").out);
  EXPECT_THAT(box.run("plait-trace a.json").err, HasSubstr("only 1 of 2 ranks"));
  EXPECT_EQ(box.run("plait-trace a.json b.json").out, summary);
}

TEST_F(Command, RefusesForeignFiles) {
  EXPECT_EQ(refusal(""), "plait-trace: bad.json: the file is empty\n");
  for (const std::string& content :
       {std::string("hello"), std::string("\x1f\x8b\x08"), std::string("[]"), std::string("7"),
        std::string(R"({"traceEvents":[{"ph":"X","name":"a","pid":"p","ts":1}]})"),
        R"({"a":)" + std::string(100'000, '[')})
    EXPECT_THAT(refusal(content), HasSubstr("bad.json: this is not a Plait trace"));
  EXPECT_THAT(refusal(edited(R"("version":1)", R"("version":2)")),
              HasSubstr("needs a newer plait-trace"));
  EXPECT_EQ(box.run("plait-trace none.json").err,
            "plait-trace: none.json: No such file or directory\n");
  EXPECT_EQ(box.run("plait-trace -").err, "plait-trace: standard input: the file is empty\n");
  EXPECT_EQ(box.run("plait-trace - - <'" SAMPLES "/version1.json'").err,
            "plait-trace: standard input: the file is empty\n");
  EXPECT_THAT(box.run("plait-trace --html - --dot - a").err, HasSubstr("only one output"));
  EXPECT_EQ(box.run("plait-trace .").err, "plait-trace: .: Is a directory\n");
  EXPECT_THAT(box.run("plait-trace").err, HasSubstr("PLAIT_TRACE=FILE"));
}

TEST_F(Command, SaysWhatIsDamaged) {
  EXPECT_THAT(refusal(edited(R"("dur":)", R"("dur":-)")),
              HasSubstr("'dur' is missing, or is no time"));
  EXPECT_THAT(refusal(edited(R"("after":[)", R"("after":["x",)")), HasSubstr("not a list of ids"));
  EXPECT_THAT(refusal(edited(R"("ph":"X")", R"("ph":"i")")), HasSubstr("slices, but the file has"));
  EXPECT_THAT(refusal(edited("load", "\xff")), HasSubstr("damaged at byte"));
  EXPECT_THAT(refusal(edited("worker", "Worker")), HasSubstr("unknown kind 'Worker'"));
  EXPECT_THAT(refusal(edited("upload", "Upload")), HasSubstr("'Upload' of category 'copy'"));
  EXPECT_THAT(refusal(edited("thread_name", "other")),
              HasSubstr("thread 1 of runtime 1 has no name"));
  EXPECT_THAT(refusal(sample + sample), HasSubstr("damaged at byte"));
}

TEST_F(Command, KnowsAFileThatIsCutOffAnywhere) {
  for (std::size_t size = 1; size <= sample.rfind('}'); size += size < 100 ? 1 : 13) {
    std::filesystem::remove(file());
    box.write("t.json", sample.substr(0, size));
    EXPECT_THAT([&] { read(); }, ::testing::ThrowsMessage<std::runtime_error>(HasSubstr("cut off")))
        << size;
  }
}

TEST_F(Command, GivesAReportOrAnErrorWhateverDigitsChange) {
  std::mt19937 random(1);
  int reports = 0;
  for (int round = 0; round < 300; ++round) {
    std::string content = sample;
    for (int i = 0; i < 3; ++i)
      if (const auto at = content.find_first_of("0123456789", random() % content.size());
          at != std::string::npos)
        content[at] = static_cast<char>('0' + random() % 10);
    std::filesystem::remove(file());
    box.write("t.json", content);
    try {
      trace = read_trace(std::vector{file()});
      EXPECT_THAT(report(trace, CriticalPath(trace), 5), HasSubstr("Limited by"));
      ++reports;
    } catch (const std::runtime_error& error) {
      EXPECT_THAT(error.what(), HasSubstr("the trace is"));
    }
  }
  EXPECT_GT(reports, 30);
}

TEST_F(Command, ReportsOnARunWithoutTasks) {
  run([](plait::Runtime&) {});
  EXPECT_THAT(box.run("plait-trace t.json --html t.html --dot t.dot").out,
              HasSubstr("0 tasks in 0 ns"));
}

TEST_F(Command, WritesTheGraphWithItsCriticalPath) {
  const std::string graph = box.run("plait-trace v1.json --dot -").out;
  EXPECT_THAT(graph, ::testing::StartsWith("digraph tasks {\n"));
  EXPECT_THAT(graph, ::testing::EndsWith("}\n"));
  EXPECT_THAT(graph, HasSubstr(R"(t0 [label="load\n100 us on CPU 0\nrank 0", color=red];)"));
  EXPECT_THAT(graph, HasSubstr(R"(t1 [label="aside\n50.0 us on CPU 1\nrank 0"];)"));
  EXPECT_THAT(graph, HasSubstr("t0 -> t2 [color=red];"));
  EXPECT_THAT(graph, HasSubstr("t1 -> t2;"));
  EXPECT_THAT(graph, HasSubstr("t3 -> t4 [color=red] [style=dashed];"));
}

TEST_F(Command, NeverReplacesTheTrace) {
  EXPECT_EQ(box.run("plait-trace v1.json --html ./v1.json").status, 1);
  EXPECT_EQ(box.run("cat v1.json").out, sample);
}

TEST_F(Command, KeepsNamesAsText) {
  run([](plait::Runtime& rt) { rt.submit({.name = nasty_name}, nothing); });
  EXPECT_THAT(box.run("plait-trace t.json").out, HasSubstr(std::string(nasty_name_shown) + '\n'));
  EXPECT_THAT(box.run("plait-trace t.json --dot -").out,
              HasSubstr(R"(label="\"a\\n\" </script><!--<script>&amp;lt; \\x1b[2J\\x0a\\x00)"));
  EXPECT_THAT(box.run("plait-trace t.json --html -").out, Not(HasSubstr("<!--")));
}

}  // namespace
}  // namespace plait::trace
