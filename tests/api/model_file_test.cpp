// Kernel timings that are kept between runs.
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include <plait/plait.hpp>

#include "support/checks.hpp"
#include "support/process.hpp"
#include "support/sim_backend.hpp"

namespace plait::test {
namespace {

std::string content_of(const std::string& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

void put(const std::string& path, std::string_view content) {
  std::ofstream(path, std::ios::binary) << content;
}

using Names = std::vector<std::string>;

/// Runs each kernel `repeats` times, on the CPU and the device in turn. Returns the candidates
/// of the very first task.
std::vector<Candidate> run(const std::optional<std::string>& directory, int repeats,
                           const Names& names = {"probe"}) {
  const sim::Machine machine;
  std::vector<Candidate> first;
  std::size_t turn = 0;
  const auto policy = [&](const ReadyTask& /*task*/, std::span<const Candidate> candidates) {
    if (turn == 0) first.assign(candidates.begin(), candidates.end());
    return turn++ % candidates.size();
  };
  Runtime rt({.cpu_workers = 1, .model_directory = directory, .policy = policy});
  const auto x = rt.vector<char>(1000);
  const auto nothing = [](auto&&... /*arguments*/) {};
  for (const std::string& name : names)
    for (int i = 0; i < repeats; ++i)
      rt.wait(rt.submit(Kernel(name, nothing, sim::impl(nothing)), x.write()));
  return first;
}

class ModelFiles : public testing::Test {
 protected:
  static constexpr int enough = 16;

  void learn(const Names& names = {"probe"}) const { run(folder.path(), enough, names); }
  /// In how many of the two places a new runtime knows the kernel's time.
  [[nodiscard]] long known(const std::string& name = "probe") const {
    return std::ranges::count_if(run(folder.path(), 1, {name}), &Candidate::measured);
  }
  [[nodiscard]] std::string file() const { return folder.entries().at(0); }

  TempFolder folder;
};

TEST_F(ModelFiles, LetTheNextRuntimeStartWithMeasuredTimes) {
  EXPECT_EQ(known(), 0);
  learn();
  EXPECT_EQ(known(), 2);
  EXPECT_EQ(known("another"), 0);
  EXPECT_EQ(known(), 2);
  EXPECT_EQ(folder.entries().size(), 1U);
  EXPECT_TRUE(content_of(file()).starts_with("plait-models 1\n"));
}

TEST_F(ModelFiles, OfVersionOneStayReadable) {
  learn();
  put(file(), content_of(SAMPLES "/version1.plait-models"));
  const std::vector<Candidate> candidates = run(folder.path(), 1, {R"(a "quoted" name)"});
  ASSERT_EQ(candidates.size(), 2U);
  for (const Candidate& candidate : candidates) {
    EXPECT_TRUE(candidate.measured);
    EXPECT_NEAR(candidate.run, candidate.place.cpu_only ? 2e-3 : 5e-4, 2e-5);
  }
}

TEST_F(ModelFiles, KeepKernelsWithAnyNameOfUpTo256Bytes) {
  const Names names{"two words", "tab\there",       "line\nbreak",        " ",
                    "größe",     "a \"quote\" \\;", std::string(256, 'n')};
  const std::string too_long(5000, 'n');
  learn(names);
  learn({too_long});
  EXPECT_EQ(known(too_long), 0);
  for (const std::string& name : names) EXPECT_EQ(known(name), 2) << name;
}

TEST_F(ModelFiles, GoWhereTheConfigOrElseTheEnvironmentSays) {
  const std::string cache = folder.path() + "/cache";
  const std::string named = folder.path() + "/named/deep";
  const Setting cache_home("XDG_CACHE_HOME", cache.c_str());
  const Setting home("HOME", folder.path().c_str());
  run(std::nullopt, enough);
  {
    const Setting directory("PLAIT_MODEL_DIR", named.c_str());
    run("", enough);
    EXPECT_TRUE(folder.entries().empty());
    run(std::nullopt, enough);
    EXPECT_FALSE(std::filesystem::is_empty(named));
  }
  const Setting directory("PLAIT_MODEL_DIR", nullptr);
  run(std::nullopt, enough);
  EXPECT_FALSE(std::filesystem::is_empty(cache + "/plait"));
}

TEST_F(ModelFiles, AreNotWrittenByProgramsWithOnlyCpuKernels) {
  Runtime({.cpu_workers = 1, .model_directory = folder.path()}).submit(Kernel("plain", [] {}));
  EXPECT_TRUE(folder.entries().empty());
}

TEST_F(ModelFiles, AreReplacedAndNotOverwritten) {
  learn();
  const std::string old_content = content_of(file());
  const TempFolder elsewhere;
  const std::string link = elsewhere.path() + "/link";
  std::filesystem::create_hard_link(file(), link);
  learn({"another"});
  EXPECT_NE(content_of(file()), old_content);
  EXPECT_EQ(content_of(link), old_content);
}

TEST_F(ModelFiles, ThatAreCutShortAnywhereGiveNoWrongTime) {
  learn();
  const std::string path = file();
  const std::string whole = content_of(path);
  const std::vector<Candidate> truth = run(folder.path(), 1);
  for (std::size_t size = 0; size < whole.size(); ++size) {
    put(path, whole.substr(0, size));
    const std::vector<Candidate> seen = run(folder.path(), 1);
    for (std::size_t k = 0; k < truth.size(); ++k)
      EXPECT_TRUE(!seen.at(k).measured || seen[k].run == truth[k].run) << size << " bytes";
  }
}

TEST_F(ModelFiles, ThatHoldGarbageAreReplaced) {
  learn();
  std::string noise;
  for (unsigned i = 0; i < 5000; ++i) noise += static_cast<char>(i * i >> 3);
  for (const std::string& garbage :
       {noise, "plait-models 1\n" + noise, std::string(1 << 20, '9')}) {
    put(file(), garbage);
    EXPECT_EQ(known(), 0);
    learn();
    EXPECT_EQ(known(), 2);
  }
}

TEST_F(ModelFiles, OfANewerVersionAreLeftUntouched) {
  learn();
  std::string newer = content_of(file());
  newer.replace(newer.find('1'), 1, "12");
  put(file(), newer);
  learn();
  EXPECT_EQ(known(), 0);
  EXPECT_EQ(content_of(file()), newer);
}

// Permissions would not stop root, so a plain file stands in the directory's way.
TEST_F(ModelFiles, ThatCannotBeWrittenAreNoError) {
  put(folder.path() + "/obstacle", "text");
  for (const char* below : {"/obstacle", "/obstacle/models"})
    EXPECT_EQ(run(folder.path() + below, enough).size(), 2U);
  EXPECT_EQ(content_of(file()), "text");
}

TEST_F(ModelFiles, SurviveSeveralProcessesAtOnce) {
  learn();
  in_children(4, [&] {
    for (int i = 0; i < 8; ++i) {
      learn({std::to_string(getpid()) + '.' + std::to_string(i)});
      EXPECT_EQ(known(), 2);
    }
  });
  EXPECT_EQ(known(), 2);
  EXPECT_EQ(folder.entries().size(), 1U);
}

TEST_F(ModelFiles, HaveABoundedNumberOfRows) {
  Names names(4200);
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = std::to_string(i);
  run(folder.path(), 1, names);
  EXPECT_LE(std::ranges::count(content_of(file()), '\n'), 1 + 4096);
}

TEST_F(ModelFiles, AreBoundedInNumberAndSpareOtherFiles) {
  learn();
  const std::filesystem::path own = file();
  for (int i = 0; i < 100; ++i)
    std::filesystem::copy_file(own,
                               own.parent_path() / (std::to_string(i) + own.filename().string()));
  std::filesystem::remove(own);
  const std::string notes = folder.path() + "/notes";
  put(notes, "text");
  std::filesystem::last_write_time(notes,
                                   std::filesystem::last_write_time(notes) - std::chrono::hours(9));
  learn();
  EXPECT_LE(folder.entries().size(), 64U + 1);
  EXPECT_EQ(content_of(notes), "text");
  EXPECT_EQ(known(), 2);
}

}  // namespace
}  // namespace plait::test
