// Reading a file in blocks, as tasks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <type_traits>

#include <plait/kernel.hpp>

namespace plait {

/// A regular file, open for reading. Copies are cheap and share it, and the last one closes it.
/// Any number of threads may read at once. Each failure is an Error that names path and cause.
class File {
 public:
  explicit File(const std::string& path);

  [[nodiscard]] const std::string& path() const;
  /// In bytes, when it was opened.
  [[nodiscard]] std::uint64_t size() const;

  /// Fills all of `block` from the byte `offset` on. It is an error if the file ends first.
  void read(std::uint64_t offset, std::span<std::byte> block) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

namespace detail {

struct ReadBlock {
  template <class T>
  requires(std::is_trivially_copyable_v<T> && !std::is_const_v<T>) void operator()(
      const File& file, std::uint64_t offset, std::span<T> block) const {
    file.read(offset, std::as_writable_bytes(block));
  }
};

}  // namespace detail

/// File::read as a kernel, for a vector of any plain type:
///
///     rt.submit({.on = plait::io}, plait::read_block, file, offset, block.write());
inline constexpr Kernel read_block("read_block", detail::ReadBlock{});

}  // namespace plait
