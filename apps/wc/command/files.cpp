#include "wc/command/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <optional>

#include "common/descriptor.hpp"

namespace plait::wc {
namespace {

std::array<std::optional<struct stat>, 3> standard_streams;

bool is_standard_stream(const struct stat& file) {
  return std::ranges::any_of(standard_streams, [&](const auto& stream) {
    return stream && tool::inode_of(*stream) == tool::inode_of(file);
  });
}

int standard_input() { return standard_streams[STDIN_FILENO] ? STDIN_FILENO : -1; }

}  // namespace

void note_standard_streams() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (struct stat status{}; fstat(descriptor, &status) == 0)
      standard_streams[descriptor] = status;
}

void give_up_standard_input() { standard_streams[STDIN_FILENO].reset(); }

FileStatus file_status(const char* name) {
  struct stat status {};
  if ((is_standard_input(name) ? fstat(standard_input(), &status) : stat(name, &status)) != 0)
    return {};
  if (!S_ISREG(status.st_mode)) return {0, FileStatus::stream};
  return {static_cast<U64>(status.st_size),
          is_standard_stream(status) ? FileStatus::in_turn : FileStatus::any_time};
}

OpenFile::OpenFile(const char* name)
    : owned_(!is_standard_input(name)),
      descriptor_(owned_ ? open(name, O_RDONLY | O_CLOEXEC) : standard_input()) {
  if (owned_ && descriptor_ < 0) error_ = errno;
}

OpenFile::~OpenFile() {
  if (owned_ && descriptor_ >= 0) close(descriptor_);
}

}  // namespace plait::wc
