#include "wc/input.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

namespace plait::wc {

Input::Input(int descriptor, Listener listener)
    : descriptor_(descriptor), listener_(std::move(listener)) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) return;
  // In a wider pipe the writer and the reader wait less for each other. A refusal does no harm.
  constexpr int wide_pipe = 256 << 10;
  if (S_ISFIFO(status.st_mode) && fcntl(descriptor, F_GETPIPE_SZ) < wide_pipe)
    fcntl(descriptor, F_SETPIPE_SZ, wide_pipe);
  if (!S_ISREG(status.st_mode)) return;
  const off_t position = lseek(descriptor, 0, SEEK_CUR);
  if (position >= 0 && position < status.st_size)
    extent_ = {static_cast<U64>(position), static_cast<U64>(status.st_size)};
  position_ = extent_.begin;
  is_sparse_ = status.st_blocks < status.st_size / 512;
}

Input::Input(int descriptor, U64 size, Listener listener)
    : descriptor_(descriptor), listener_(std::move(listener)), extent_{0, size} {}

std::size_t Input::noted(tool::Moved moved) {
  if (moved.error != 0) error_ = moved.error;
  return moved.bytes;
}

Text Input::read(std::span<U8> buffer) {
  if (has_ended_) return {};
  const std::size_t got =
      error_ != 0 ? 0 : noted(tool::read_between(descriptor_, buffer.data(), 1, buffer.size()));
  position_ += got;
  // A read that stops early, just where the file was said to end, needs no other to confirm it.
  has_ended_ = got == 0 || (got < buffer.size() && position_ == extent_.end);
  if (listener_) listener_(got);
  return buffer.first(got);
}

Text Input::fill(std::span<U8> buffer) {
  std::size_t filled = 0;
  while (filled < buffer.size() && !has_ended_) filled += read(buffer.subspan(filled)).size();
  return buffer.first(filled);
}

void Input::seek(U64 offset) {
  if (lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) < 0) error_ = errno;
  position_ = offset;
}

U64 Input::skip() {
  // Files in /sys claim the size of a page, whatever they hold.
  constexpr U64 smallest_page = 4 << 10;
  constexpr U64 largest_page = 64 << 10;
  const bool is_exact = extent_.end % smallest_page != 0;
  if (!is_exact && extent_.end <= largest_page) return 0;
  seek(extent_.end);
  has_ended_ = is_exact;
  if (listener_) listener_(extent_.size());
  return extent_.size();
}

bool Input::skip_hole(Extent part) {
  if (!is_sparse_) return false;
  off_t data = lseek(descriptor_, static_cast<off_t>(part.begin), SEEK_DATA);
  if (data < 0 && errno == ENXIO) data = lseek(descriptor_, 0, SEEK_END);
  if (data < static_cast<off_t>(part.end)) return false;
  if (listener_) listener_(part.size());
  return true;
}

Text Input::read_unheard(U64 offset, std::span<U8> buffer) {
  if (error_ != 0) return {};
  return buffer.first(noted(tool::read_at(descriptor_, offset, buffer.data(), buffer.size())));
}

Text Input::read_at(U64 offset, std::span<U8> buffer) {
  const Text text = read_unheard(offset, buffer);
  if (listener_) listener_(text.size());
  return text;
}

Window Input::window_before(U64 offset) {
  std::array<U8, sizeof(Window)> bytes{};
  const std::size_t size = std::min<U64>(bytes.size(), offset - extent_.begin);
  return slide(start_of_text.window, read_unheard(offset - size, std::span(bytes).first(size)));
}

}  // namespace plait::wc
