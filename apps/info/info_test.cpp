#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include <plait/build.hpp>
#include <plait/cuda.hpp>
#include <plait/opencl.hpp>

#include "testing/sandbox.hpp"

namespace {

using ::testing::HasSubstr;

class Info : public ::testing::Test {
 protected:
  plait::testing::Outcome info(const std::string& arguments, const std::string& environment = "") {
    return sandbox_.run(environment + " '" PLAIT_TOOL "' " + arguments);
  }

 private:
  plait::testing::Sandbox sandbox_;
};

TEST_F(Info, ShowsVersionWorkersAndHostMemory) {
  const auto outcome = info("", "PLAIT_CPU_WORKERS=3");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("Plait " PLAIT_VERSION "\nCPU workers: 3\n"));
  EXPECT_THAT(outcome.out, ::testing::ContainsRegex("host +[0-9.]+ GiB"));
}

TEST_F(Info, JsonAgreesWithTheLibrary) {
  const auto report = nlohmann::json::parse(info("--json", "PLAIT_CPU_WORKERS=3").out);
  EXPECT_EQ(report.at("version"), PLAIT_VERSION);
  EXPECT_EQ(report.at("cpu_workers"), 3);
  EXPECT_GT(report.at("memories").at(0).at("bytes"), 1 << 20);

  std::size_t backends = 0;
  std::size_t memories = 1;
  for (const auto& found :
       {plait::probe(plait::cuda::backend()), plait::probe(plait::opencl::backend())}) {
    const auto& backend = report.at("backends").at(backends++);
    EXPECT_EQ(backend.at("name"), found.name);
    EXPECT_EQ(backend.at("why_absent").is_null(), !found.devices.empty());
    ASSERT_EQ(backend.at("devices").size(), found.devices.size());
    for (std::size_t i = 0; i < found.devices.size(); ++i) {
      EXPECT_EQ(backend.at("devices").at(i).at("name"), found.devices[i].name);
      EXPECT_EQ(report.at("memories").at(memories++).at("bytes"), found.devices[i].memory);
    }
  }
  EXPECT_EQ(report.at("memories").size(), memories);
}

TEST_F(Info, SaysWhyABackEndIsAbsent) {
  const auto outcome = info("", "CUDA_VISIBLE_DEVICES=");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, ::testing::ContainsRegex("absent: [A-Za-z]"));
}

TEST_F(Info, HasHelpAndVersion) {
  EXPECT_THAT(info("--help").out, HasSubstr("--json"));
  EXPECT_EQ(info("--version").out, "plait-info " PLAIT_VERSION "\n");
}

TEST_F(Info, RejectsAnUnknownOption) {
  const auto outcome = info("--jsno");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("--jsno"));
}

TEST_F(Info, FailsWhenOutputCannotBeWritten) {
  for (const std::string arguments : {"", "--json", "--help", "--version"}) {
    const auto outcome = info(arguments + " >/dev/full");
    EXPECT_EQ(outcome.status, 1) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr("write error: No space left")) << arguments;
  }
}

}  // namespace
