#include "wc/input.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace plait::wc {

static_assert(sizeof(off_t) == 8, "files over 4 GiB need 64-bit offsets");

Input::Input(int descriptor) : descriptor_(descriptor) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) return;
  const off_t position = lseek(descriptor, 0, SEEK_CUR);
  if (position >= 0 && position < status.st_size)
    extent_ = {static_cast<std::uint64_t>(position), static_cast<std::uint64_t>(status.st_size)};
}

template <class Read>
Text Input::fill(std::span<std::uint8_t> buffer, Read read_some) {
  std::size_t filled = 0;
  while (filled < buffer.size() && error_ == 0) {
    const ssize_t got = read_some(buffer.subspan(filled), filled);
    if (got == 0) break;
    if (got > 0)
      filled += static_cast<std::size_t>(got);
    else if (errno != EINTR)
      error_ = errno;
  }
  return buffer.first(filled);
}

Text Input::read(std::span<std::uint8_t> buffer) {
  return fill(buffer, [&](std::span<std::uint8_t> rest, std::size_t /*filled*/) {
    return ::read(descriptor_, rest.data(), rest.size());
  });
}

void Input::seek(std::uint64_t offset) {
  if (lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) < 0) error_ = errno;
}

Text Input::read_at(std::uint64_t offset, std::span<std::uint8_t> buffer) {
  return fill(buffer, [&](std::span<std::uint8_t> rest, std::size_t filled) {
    return pread(descriptor_, rest.data(), rest.size(), static_cast<off_t>(offset + filled));
  });
}

Window Input::window_before(std::uint64_t offset) {
  std::array<std::uint8_t, sizeof(Window)> bytes{};
  const std::size_t size = std::min<std::uint64_t>(bytes.size(), offset - extent_.begin);
  return slide(start_of_text, read_at(offset - size, std::span(bytes).first(size)));
}

}  // namespace plait::wc
