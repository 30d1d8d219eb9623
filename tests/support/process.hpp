// What the test process holds, for finding leaks.
#pragma once

#include <dirent.h>
#include <malloc.h>

#include <cstddef>
#include <memory>

namespace plait::test {

inline std::size_t entry_count(const char* path) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path), closedir);
  std::size_t count = 0;
  while (readdir(folder.get()) != nullptr) ++count;
  return count;
}

inline std::size_t thread_count() { return entry_count("/proc/self/task"); }
inline std::size_t open_file_count() { return entry_count("/proc/self/fd"); }

/// 0 if a sanitizer has replaced the allocator.
inline std::size_t heap_bytes() {
  const auto info = mallinfo2();
  return info.uordblks + info.hblkhd;
}

}  // namespace plait::test
