#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include <plait/error.hpp>
#include <plait/file.hpp>

#include "base/file_io.hpp"

namespace plait {

struct File::State {
  explicit State(std::string name) : path(std::move(name)) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    if (descriptor >= 0) close(descriptor);
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw Error("cannot read '" + path + "': " + cause);
  }
  [[noreturn]] void fail(int code) const { fail(std::generic_category().message(code)); }

  std::string path;
  int descriptor = -1;
  std::uint64_t size = 0;
};

File::File(const std::string& path) {
  auto state = std::make_shared<State>(path);
  // Opening a pipe would otherwise wait for a writer. Regular files ignore the flag.
  state->descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status {};
  if (state->descriptor < 0 || fstat(state->descriptor, &status) != 0) state->fail(errno);
  if (!S_ISREG(status.st_mode)) state->fail("it is not a regular file");
  state->size = static_cast<std::uint64_t>(status.st_size);
  state_ = std::move(state);
}

const std::string& File::path() const { return state_->path; }

std::uint64_t File::size() const { return state_->size; }

void File::read(std::uint64_t offset, std::span<std::byte> block) const {
  const auto done = detail::read_at(state_->descriptor, offset, block.data(), block.size());
  if (!done) state_->fail(errno);
  if (*done != block.size())
    state_->fail("it has only " + std::to_string(*done) + " of the " +
                 std::to_string(block.size()) + " bytes at offset " + std::to_string(offset));
}

}  // namespace plait
