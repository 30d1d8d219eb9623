#include "child.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <exception>

#include "common/program.hpp"

namespace bench {

double in_child(const std::string& what, const std::function<double()>& function) {
  std::array<int, 2> ends{};
  example::require(pipe(ends.data()) == 0, "cannot create a pipe");
  std::fflush(nullptr);
  double result = 0;
  const pid_t child = fork();
  if (child == 0) {
    try {
      result = function();
      _exit(write(ends[1], &result, sizeof result) == sizeof result ? 0 : 1);
    } catch (const std::exception& error) {
      fmt::print(stderr, "{}\n", error.what());
      _exit(1);
    }
  }
  close(ends[1]);
  const bool answered = read(ends[0], &result, sizeof result) == sizeof result;
  close(ends[0]);
  int status = 0;
  const bool ended = child > 0 && waitpid(child, &status, 0) == child;
  example::require(ended && status == 0 && answered,
                   fmt::format("{} failed (wait status {})", what, status));
  return result;
}

}  // namespace bench
