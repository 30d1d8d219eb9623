// The loops around read and write, which may move less than was asked, or be interrupted.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>

namespace plait::tool {

struct Moved {
  std::size_t bytes = 0;
  int error = 0;  ///< The `errno` of the call that failed, after `bytes` had moved.
};

/// Repeats `call(bytes so far)` until `least` bytes have moved, it fails, or the file ends.
template <class Call>
Moved transfer(std::size_t least, const Call& call) {
  Moved moved;
  while (moved.bytes < least && moved.error == 0) {
    const ssize_t more = call(moved.bytes);
    if (more == 0) break;
    if (more > 0)
      moved.bytes += static_cast<std::size_t>(more);
    else if (errno != EINTR)
      moved.error = errno;
  }
  return moved;
}

/// Reads up to `most` bytes, and less than `least` only at the end of the file.
inline Moved read_between(int descriptor, void* to, std::size_t least, std::size_t most) {
  return transfer(least, [=](std::size_t done) {
    return read(descriptor, static_cast<char*>(to) + done, most - done);
  });
}

inline Moved read_at(int descriptor, std::uint64_t offset, void* to, std::size_t bytes) {
  static_assert(sizeof(off_t) == 8, "files over 4 GiB need 64-bit offsets");
  return transfer(bytes, [=](std::size_t done) {
    return pread(descriptor, static_cast<char*>(to) + done, bytes - done,
                 static_cast<off_t>(offset + done));
  });
}

}  // namespace plait::tool
