#include "support/process.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <system_error>

namespace plait::test {

std::size_t resident_bytes() {
  std::size_t mapped = 0;
  std::size_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

TempFolder::TempFolder() : path_(testing::TempDir() + "plait-test-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), path_);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::vector<std::string> TempFolder::entries() const {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(path_))
    paths.push_back(entry.path());
  std::sort(paths.begin(), paths.end());
  return paths;
}

void in_children(int count, const std::function<void()>& body) {
  std::fflush(nullptr);
  std::vector<pid_t> children(count);
  for (pid_t& child : children) {
    child = fork();
    if (child != 0) continue;
    EXPECT_NO_THROW(body());
    std::fflush(nullptr);
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  for (const pid_t child : children) {
    int status = -1;
    if (child > 0) waitpid(child, &status, 0);
    EXPECT_EQ(status, 0) << "a child process failed";
  }
}

}  // namespace plait::test
