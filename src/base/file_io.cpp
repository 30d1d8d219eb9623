#include "base/file_io.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>

namespace plait::detail {

std::optional<std::size_t> read_at(int descriptor, std::uint64_t offset, void* to,
                                   std::size_t bytes) {
  std::size_t done = 0;
  while (done < bytes) {
    const ssize_t more = pread(descriptor, static_cast<char*>(to) + done, bytes - done,
                               static_cast<off_t>(offset + done));
    if (more == 0) break;
    if (more < 0 && errno != EINTR) return std::nullopt;
    if (more > 0) done += static_cast<std::size_t>(more);
  }
  return done;
}

bool write_at(int descriptor, std::uint64_t offset, const void* from, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t more = pwrite(descriptor, static_cast<const char*>(from) + done, bytes - done,
                                static_cast<off_t>(offset + done));
    if (more < 0 && errno != EINTR) return false;
    if (more > 0) done += static_cast<std::size_t>(more);
  }
  return true;
}

int open_unnamed(const std::string& prefix) {
  std::string path = prefix + "XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor >= 0) unlink(path.c_str());
  return descriptor;
}

// The file may be a pipe, which has no offsets.
std::optional<std::string> read_file(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             std::fclose);
  if (!file) return std::nullopt;
  std::string text;
  std::array<char, 4096> block{};
  while (std::feof(file.get()) == 0 && std::ferror(file.get()) == 0)
    text.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
  if (std::ferror(file.get()) != 0) return std::nullopt;
  return text;
}

bool replace_file(const std::string& path, std::string_view content) {
  std::error_code ignored;
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
  std::string draft = path + ".XXXXXX";
  const int descriptor = mkostemp(draft.data(), O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool is_written = write_at(descriptor, 0, content.data(), content.size());
  const bool is_replaced =
      close(descriptor) == 0 && is_written && std::rename(draft.c_str(), path.c_str()) == 0;
  if (!is_replaced) unlink(draft.c_str());
  return is_replaced;
}

}  // namespace plait::detail
