#include <sys/stat.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <vector>

#include <plait/plait.hpp>

#include "support/checks.hpp"

namespace plait::test {
namespace {

class Files : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(folder.data()), nullptr);
    path = folder + "/numbers";
    std::iota(numbers.begin(), numbers.end(), 0);
    std::ofstream(path, std::ios::binary).write(reinterpret_cast<char*>(numbers.data()), 4000);
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  std::string folder = testing::TempDir() + "plait-file-XXXXXX";
  std::string path;
  std::vector<std::int32_t> numbers = std::vector<std::int32_t>(1000);
};

TEST_F(Files, AreReadInBlocksByTasksThatKeepThemOpen) {
  std::vector<std::int32_t> copy(numbers.size());
  Gate gate;
  Runtime rt({.cpu_workers = 1});
  const Task first = rt.submit([&] { gate.pass(); });
  const auto parts = rt.data(std::span(copy)).split(7);
  {
    const File file(path);
    EXPECT_EQ(file.size(), 4000U);
    EXPECT_EQ(file.path(), path);
    std::uint64_t offset = 0;
    for (const auto& part : parts) {
      rt.submit({.after = {first}, .on = io}, read_block, file, offset, part.write());
      offset += part.size() * sizeof(std::int32_t);
    }
  }
  std::filesystem::remove(path);
  gate.open();
  rt.wait();
  EXPECT_EQ(copy, numbers);
}

TEST_F(Files, FailTheTaskOnAShortRead) {
  Runtime rt({.cpu_workers = 1});
  rt.submit({.on = io}, read_block, File(path), 3990, rt.vector<char>(16).write());
  EXPECT_TRUE(throws_task_error([&] { rt.wait(); },
                                {"read_block", path, "10 of the 16 bytes", "offset 3990"}));
}

TEST_F(Files, NoticeThatTheyHaveShrunk) {
  const File file(path);
  std::filesystem::resize_file(path, 0);
  std::byte byte{};
  EXPECT_NO_THROW(file.read(0, {}));
  EXPECT_TRUE(throws_error([&] { file.read(0, {&byte, 1}); }, {path, "0 of the 1"}));
}

TEST_F(Files, NameThePathAndTheCauseOfAFailure) {
  const std::string missing = folder + "/missing";
  const std::string pipe = folder + "/pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  EXPECT_TRUE(throws_error([&] { const File file(missing); }, {missing, "No such file"}));
  EXPECT_TRUE(throws_error([&] { const File file(folder); }, {folder, "not a regular file"}));
  EXPECT_TRUE(throws_error([&] { const File file(pipe); }, {pipe, "not a regular file"}));
  std::byte byte{};
  EXPECT_TRUE(throws_error([&] { File(path).read(UINT64_MAX, {&byte, 1}); }, {path, "Invalid"}));
}

}  // namespace
}  // namespace plait::test
