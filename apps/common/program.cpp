#include "common/program.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <new>
#include <string>
#include <system_error>

#include "common/progress.hpp"
#include "common/transfer.hpp"

namespace plait::tool {
namespace {

const char* tool_name = "plait";

[[noreturn]] void fail_to_write(int error) {
  throw std::system_error(error, std::generic_category(), "write error");
}

}  // namespace

int run(const char* name, const std::function<int()>& body) {
  tool_name = name;
  // A parent may have left the first ignored. The second would kill where an error explains.
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGXFSZ, SIG_IGN);
  // Or a file would take the place of a closed stream, and get its text. Using it still fails.
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) >= 0) continue;
    if (const int filler = open("/dev/null", O_RDONLY); filler >= 0 && filler != stream) {
      dup2(filler, stream);
      close(filler);
    }
  }
  try {
    const int status = body();
    if (!std::cout.flush()) fail_to_write(errno);
    return status;
  } catch (const std::bad_alloc&) {
    say("out of memory");
  } catch (const std::exception& error) {
    say(error.what());
  }
  return EXIT_FAILURE;
}

void say(std::string_view message) {
  const std::string line = std::string(tool_name).append(": ").append(message) + '\n';
  const auto hidden = Progress::hide();
  std::cerr << line;
}

void print(std::string_view bytes) {
  const Moved moved = transfer(bytes.size(), [&](std::size_t done) {
    return write(STDOUT_FILENO, &bytes[done], bytes.size() - done);
  });
  if (moved.error != 0) fail_to_write(moved.error);
}

}  // namespace plait::tool
