#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <system_error>

#include "wc/text.hpp"

namespace plait::wc {

/// Offsets into a file, the end excluded.
struct Range {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  [[nodiscard]] std::uint64_t size() const { return end - begin; }

  /// At most `limit` bytes, from `from` on.
  [[nodiscard]] Range piece(std::uint64_t from, std::uint64_t limit) const {
    return {from, end - from < limit ? end : from + limit};
  }
};

/// The text that is left to read from a file descriptor, which stays the caller's.
/// A failed read looks like the end of the text, and `error()` keeps its cause.
class Input {
 public:
  explicit Input(int descriptor);

  /// Where the text lies, if in a regular file, else empty. The file may yet grow or shrink.
  [[nodiscard]] Range extent() const { return extent_; }

  /// Reads from the current position, until the buffer is full or the text ends.
  Text read(std::span<std::uint8_t> buffer);
  void seek(std::uint64_t offset);

  /// These two leave the position alone, and any thread may call them.
  Text read_at(std::uint64_t offset, std::span<std::uint8_t> buffer);
  Window window_before(std::uint64_t offset);

  [[nodiscard]] std::error_code error() const { return {error_.load(), std::generic_category()}; }

 private:
  template <class Read>
  Text fill(std::span<std::uint8_t> buffer, Read read_some);

  int descriptor_;
  Range extent_;
  std::atomic<int> error_ = 0;
};

}  // namespace plait::wc
