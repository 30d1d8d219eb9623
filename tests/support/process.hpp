// The test process: what it holds, and its environment, files and children.
#pragma once

#include <dirent.h>
#include <malloc.h>

#include <cstddef>
#include <cstdlib>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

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

/// Resident pages of all kinds, those of mapped files too.
std::size_t resident_bytes();

/// Sets an environment variable, or removes it if the value is null, while it lives.
class Setting {
 public:
  Setting(const char* name, const char* value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    assign(value);
  }
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting() { assign(old_ ? old_->c_str() : nullptr); }

 private:
  void assign(const char* value) const {
    value != nullptr ? setenv(name_, value, 1) : unsetenv(name_);
  }

  const char* name_;
  std::optional<std::string> old_;
};

/// A fresh folder that is removed with all that it holds.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  [[nodiscard]] const std::string& path() const { return path_; }
  /// The paths of its entries, in order.
  [[nodiscard]] std::vector<std::string> entries() const;

 private:
  std::string path_;
};

/// Runs `body` in `count` child processes at once, and fails the test if it fails in one.
/// A child cannot run tasks on a runtime of its parent.
void in_children(int count, const std::function<void()>& body);

}  // namespace plait::test
