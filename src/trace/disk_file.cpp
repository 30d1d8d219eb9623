#include "trace/disk_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

#include <plait/error.hpp>

#include "base/file_io.hpp"

namespace plait::detail::trace {

DiskFile::DiskFile(std::string path, Kind kind) : path_(std::move(path)) {
  if (kind == Kind::trace) {
    require(descriptor_ = ::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    return;
  }
  require(descriptor_ = open_unnamed(path_.substr(0, path_.rfind('/') + 1) + ".plait-trace-"));
}

DiskFile::~DiskFile() { ::close(descriptor_); }

void DiskFile::write(std::uint64_t offset, std::string_view bytes) const {
  if (!write_at(descriptor_, offset, bytes.data(), bytes.size())) fail_with_errno();
}

void DiskFile::read(std::uint64_t offset, void* to, std::size_t bytes) const {
  const auto filled = read_at(descriptor_, offset, to, bytes);
  if (!filled) fail_with_errno();
  std::memset(static_cast<char*>(to) + *filled, 0, bytes - *filled);
}

void DiskFile::fail_with_errno() const { fail(std::generic_category().message(errno)); }

void DiskFile::require(long result) const {
  if (result < 0) fail_with_errno();
}

void DiskFile::fail(const std::string& why) const {
  throw Error("cannot write the trace '" + path_ + "': " + why);
}

}  // namespace plait::detail::trace
