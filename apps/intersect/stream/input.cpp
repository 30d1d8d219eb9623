#include "intersect/stream/input.hpp"

#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "intersect/stream/value.hpp"

namespace plait::intersect {

Input::Input(Workers& workers, const std::string& name) : workers_(workers), file_(name) {
  const tool::Status status = file_.status();
  // Files in /proc and /sys give no size, or that of a page.
  if (S_ISREG(status.st_mode) && status.st_blocks != 0) {
    end_ = status.st_size;
    offset_ = std::min<std::uint64_t>(*end_, lseek(file_.number(), 0, SEEK_CUR));
  }
  if (S_ISFIFO(status.st_mode)) fcntl(file_.number(), F_SETPIPE_SZ, 1 << 20);
}

std::optional<std::uint64_t> Input::left() const {
  if (!end_) return {};
  return *end_ - offset_;
}

std::string_view Input::peek(std::size_t bytes) {
  if (const std::size_t size = peeked_.size(); size < bytes) {
    peeked_.resize(bytes);
    peeked_.resize(size + read(&peeked_[size], bytes - size));
  }
  return std::string_view(peeked_).substr(0, bytes);
}

void Input::skip(std::size_t bytes) {
  peeked_.erase(0, bytes);
  offset_ += bytes;
  if (end_ && offset_ > *end_) changed();
}

void Input::decode(const char* encoding) {
  iconv_t decoder = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(decoder) == -1) file_.fail(errno);
  decoder_.reset(decoder, iconv_close);
  encoded_ = std::exchange(peeked_, {});
  end_.reset();
}

std::size_t Input::read(char* to, std::size_t bytes) {
  const std::size_t size = at_end_ ? 0 : file_.read(to, bytes);
  at_end_ = size < bytes;
  return size;
}

void Input::decode_more() {
  constexpr std::size_t step = 64 << 10;
  const std::size_t held = encoded_.size();
  encoded_.resize(held + step);
  encoded_.resize(held + read(&encoded_[held], step));
  char* from = encoded_.data();
  std::size_t from_left = encoded_.size();
  std::size_t room = 2 * from_left;
  const std::size_t before = peeked_.size();
  peeked_.resize(before + room);
  char* to = peeked_.data() + before;
  iconv(decoder_.get(), &from, &from_left, &to, &room);
  // What is left may be the start of a character.
  if (from_left >= (at_end_ ? 1 : 4))
    throw BadInput("its byte-order mark says UTF-16 or UTF-32, but it is damaged or cut off");
  peeked_.resize(peeked_.size() - room);
  encoded_.erase(0, encoded_.size() - from_left);
}

std::optional<Chunk> Input::take(std::size_t bytes, Trim trim) {
  if (all_taken_) return {};
  std::array<char, 4096> end;
  const std::size_t end_size = std::min(bytes, end.size());
  Chunk chunk{offset_, bytes, {}, false};
  if (end_) {
    chunk.is_last = *left() <= bytes;
    if (chunk.is_last) {
      chunk.size = *left();
      if (static_cast<std::uint64_t>(file_.status().st_size) != *end_) changed();
    } else if (trim != nullptr) {
      read_exactly(offset_ + bytes - end_size, end.data(), end_size);
      chunk.size -= end_size - trim({end.data(), end_size});
    }
  } else {
    while (decoder_ && peeked_.size() < bytes && (!at_end_ || !encoded_.empty())) decode_more();
    chunk.bytes = workers_.buffer(bytes);
    char* const to = start_of<char>(chunk.bytes);
    chunk.size = peeked_.copy(to, bytes);
    peeked_.erase(0, chunk.size);
    if (chunk.size < bytes) chunk.size += read(to + chunk.size, bytes - chunk.size);
    chunk.is_last = chunk.size < bytes;
    if (!chunk.is_last && trim != nullptr) {
      chunk.size -= end_size - trim({to + bytes - end_size, end_size});
      peeked_.insert(0, to + chunk.size, bytes - chunk.size);
    }
  }
  offset_ += chunk.size;
  all_taken_ = chunk.is_last;
  if (workers_.progress) workers_.progress->advance(chunk.size);
  return chunk;
}

// Reading is as fast as mapping, and cannot fault when the file shrinks.
Buffer Input::load(const Chunk& chunk) const {
  if (chunk.bytes) return chunk.bytes;
  Buffer bytes = workers_.buffer(chunk.size);
  read_exactly(chunk.offset, bytes.get(), chunk.size);
  return bytes;
}

void Input::read_exactly(std::uint64_t offset, void* to, std::size_t bytes) const {
  if (file_.read_at(offset, to, bytes) != bytes) changed();
}

void Input::changed() const { throw BadInput("its size changed while it was read"); }

}  // namespace plait::intersect
