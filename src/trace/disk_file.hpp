#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace plait::detail::trace {

/// An open file. Its errors name the trace that it serves.
class DiskFile {
 public:
  enum class Kind {
    trace,    ///< The file at the path, which is made if it is missing.
    scratch,  ///< One without a name beside it. The temporary folder may well be memory.
  };

  DiskFile(std::string path, Kind kind);
  DiskFile(const DiskFile&) = delete;
  DiskFile& operator=(const DiskFile&) = delete;
  ~DiskFile();

  void write(std::uint64_t offset, std::string_view bytes) const;
  /// What lies beyond the end reads as zeros.
  void read(std::uint64_t offset, void* to, std::size_t bytes) const;

  /// Throws `errno` if a call to the system has given a negative result.
  void require(long result) const;
  [[noreturn]] void fail(const std::string& why) const;

  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  [[noreturn]] void fail_with_errno() const;

  std::string path_;
  int descriptor_ = -1;
};

}  // namespace plait::detail::trace
