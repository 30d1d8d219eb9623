// The files that a tool is given, where "-" stands for a standard stream.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <utility>

#include "common/transfer.hpp"

namespace plait::tool {

using Status = struct stat;
/// What a file is, under whatever name.
using Inode = std::pair<dev_t, ino_t>;

/// `standard` is the descriptor that "-" stands for. If there is no status, `errno` says why.
inline std::optional<Status> status_of(const std::string& name, int standard) {
  Status status{};
  if ((name == "-" ? fstat(standard, &status) : stat(name.c_str(), &status)) != 0) return {};
  return status;
}

inline Inode inode_of(const Status& status) { return {status.st_dev, status.st_ino}; }

/// For messages.
inline std::string input_name(const std::string& name) {
  return name == "-" ? "standard input" : name;
}

/// An open file, with the name that its errors get.
class Descriptor {
 public:
  /// Takes the result of a call such as `open`.
  Descriptor(int opened, std::string name) : number_(opened), name_(std::move(name)) {
    if (opened < 0) fail(errno);
  }
  /// Opens an input. A copy of standard input keeps clear of the numbers of closed streams.
  explicit Descriptor(const std::string& name)
      : Descriptor(name == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)
                               : open(name.c_str(), O_RDONLY | O_CLOEXEC),
                   input_name(name)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] const std::string& name() const { return name_; }

  [[nodiscard]] Status status() const {
    Status status{};
    if (fstat(number_, &status) != 0) fail(errno);
    return status;
  }

  /// These two give less than `bytes` only at the end of the file.
  std::size_t read(void* to, std::size_t bytes) const {
    return checked(read_between(number_, to, bytes, bytes));
  }
  std::size_t read_at(std::uint64_t offset, void* to, std::size_t bytes) const {
    return checked(tool::read_at(number_, offset, to, bytes));
  }

  void write_at(std::uint64_t offset, std::span<const std::byte> bytes) const {
    checked(transfer(bytes.size(), [&](std::size_t done) {
      return pwrite(number_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    }));
  }

  [[noreturn]] void fail(int error) const {
    throw std::system_error(error, std::generic_category(), name_);
  }

 private:
  std::size_t checked(Moved moved) const {
    if (moved.error != 0) fail(moved.error);
    return moved.bytes;
  }

  int number_;
  std::string name_;
};

}  // namespace plait::tool
