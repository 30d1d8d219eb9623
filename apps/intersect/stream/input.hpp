// The bytes of a file or a pipe, in chunks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "common/descriptor.hpp"
#include "intersect/stream/workers.hpp"

namespace plait::intersect {

/// A chunk of a regular file is only a place in it, for a task to read. A pipe's has been read.
struct Chunk {
  std::uint64_t offset = 0;
  std::size_t size = 0;
  Buffer bytes;
  bool is_last = false;
};

class Input {
 public:
  /// The name "-" is standard input, from its current position.
  Input(Workers& workers, const std::string& name);

  [[nodiscard]] const std::string& name() const { return file_.name(); }
  /// How many bytes are to come, if that is known.
  [[nodiscard]] std::optional<std::uint64_t> left() const;

  /// The next bytes, which stay in the input. They are fewer only at its end.
  std::string_view peek(std::size_t bytes);
  /// Passes over bytes that `peek` has given.
  void skip(std::size_t bytes);
  /// From here on, converts from an encoding to UTF-8.
  void decode(const char* encoding);

  /// Gets the end of a chunk that is not the last, and says how many of those bytes it keeps.
  using Trim = std::size_t (*)(std::string_view end);
  /// Up to `bytes`, or nothing after the last chunk. The last chunk may be empty.
  std::optional<Chunk> take(std::size_t bytes, Trim trim = nullptr);

  /// Any thread may call this.
  [[nodiscard]] Buffer load(const Chunk& chunk) const;

 private:
  std::size_t read(char* to, std::size_t bytes);
  void decode_more();
  void read_exactly(std::uint64_t offset, void* to, std::size_t bytes) const;
  [[noreturn]] void changed() const;

  Workers& workers_;
  tool::Descriptor file_;
  std::uint64_t offset_ = 0;
  std::optional<std::uint64_t> end_;  ///< Of a file that is read at offsets.
  std::string peeked_;
  bool at_end_ = false;  ///< A terminal would wait again if it were asked twice.
  bool all_taken_ = false;
  std::shared_ptr<void> decoder_;
  std::string encoded_;
};

}  // namespace plait::intersect
