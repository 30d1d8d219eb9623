#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <span>
#include <system_error>

#include "common/transfer.hpp"
#include "wc/text.hpp"

namespace plait::wc {

/// Offsets into a file, the end excluded.
struct Extent {
  U64 begin = 0;
  U64 end = 0;

  [[nodiscard]] U64 size() const { return end - begin; }

  /// It is cut into pieces of `bytes`, of which the last may be shorter.
  [[nodiscard]] U64 pieces(U64 bytes) const { return (size() + bytes - 1) / bytes; }
  [[nodiscard]] Extent piece(U64 index, U64 bytes) const {
    return {begin + index * bytes, std::min(end, begin + (index + 1) * bytes)};
  }
};

/// The text that is left to read from a file descriptor, which stays the caller's.
/// A failed read looks like the end of the text, and `error()` keeps its cause.
///
/// Files are read, not mapped. That is as fast as mapping at its best, twice as fast where the page
/// cache has small pages, takes no resident memory, and cannot fault when the file shrinks.
class Input {
 public:
  /// Hears of the bytes of each read, on the thread that reads.
  using Listener = std::function<void(U64 bytes)>;

  explicit Input(int descriptor, Listener listener = {});

  /// For a regular file that has just been opened and whose size is known. It saves system calls.
  Input(int descriptor, U64 size, Listener listener);

  /// Where the text lies, if in a regular file, else empty. The file may yet grow or shrink.
  [[nodiscard]] Extent extent() const { return extent_; }

  /// Reads from the current position what is ready. Empty at the end.
  Text read(std::span<U8> buffer);
  /// Reads until the buffer is full or the text ends.
  Text fill(std::span<U8> buffer);
  void seek(U64 offset);

  /// Goes past as much as the file's size vouches for, and returns how many bytes that is.
  U64 skip();

  // Any thread may call these three. Afterwards `seek` must set the position.

  /// Whether the file stores nothing there, so that it reads as NULs. If so, that counts as read.
  bool skip_hole(Extent part);
  Text read_at(U64 offset, std::span<U8> buffer);
  Window window_before(U64 offset);

  [[nodiscard]] std::error_code error() const { return {error_.load(), std::generic_category()}; }

 private:
  std::size_t noted(tool::Moved moved);
  Text read_unheard(U64 offset, std::span<U8> buffer);

  int descriptor_;
  Listener listener_;
  Extent extent_;
  U64 position_ = 0;
  bool is_sparse_ = false;
  bool has_ended_ = false;
  std::atomic<int> error_ = 0;
};

}  // namespace plait::wc
