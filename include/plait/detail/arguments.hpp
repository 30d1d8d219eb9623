// Flattens a task's arguments into the parameters of a kernel from source, for every back end.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <type_traits>

#include <plait/access.hpp>
#include <plait/error.hpp>
#include <plait/layout.hpp>
#include <plait/range.hpp>

namespace plait::detail {

class Arguments {
 public:
  struct Slot {
    std::uint16_t offset;
    std::uint16_t bytes;
    bool is_pointer;
  };
  static constexpr std::size_t max_count = 256;
  static constexpr std::size_t max_bytes = 4096;

  template <class T>
  void add(const T& argument) {
    if constexpr (HasLayout<T>) {
      const auto emit = [this](const auto& part) { this->add(part); };
      static_assert(
          requires { Layout<T>::arguments(argument, emit); },
          "plait: a kernel from source takes a view only if its Layout has arguments()");
      Layout<T>::arguments(argument, emit);
    } else if constexpr (std::is_pointer_v<T>) {
      const void* const pointer = argument;
      append(&pointer, sizeof(pointer), true);
    } else {
      static_assert(std::is_trivially_copyable_v<T>,
                    "plait: a kernel from source takes only trivially copyable values");
      append(std::addressof(argument), sizeof(T), false);
    }
  }

  template <class T, bool Writable>
  void add(const Views<T, Writable, true>& views) {
    for (const auto view : views) add(view);
  }

  template <std::size_t Rank>
  void add(const Range<Rank>& range) {
    const bool leads = count_ == 0;
    for (std::size_t d = 0; d < Rank; ++d) {
      if (leads) extents_[d] = range.extent(d);
      add(std::uint64_t{range.begin[d]});
      add(std::uint64_t{range.end[d]});
    }
    if (leads) rank_ = Rank;
  }

  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] const Slot& slot(std::size_t i) const { return slots_[i]; }
  [[nodiscard]] const void* value(std::size_t i) const { return &bytes_[slots_[i].offset]; }

  /// Of the leading range. Without one the rank is 0, and the extents are those of one index.
  [[nodiscard]] std::size_t rank() const { return rank_; }
  [[nodiscard]] const std::array<std::size_t, 3>& extents() const { return extents_; }

 private:
  static constexpr std::size_t alignment = 8;

  void append(const void* value, std::size_t bytes, bool is_pointer) {
    if (count_ == max_count || bytes > max_bytes - used_)
      throw Error("a kernel from source takes at most 256 arguments and 4096 bytes");
    std::memcpy(&bytes_[used_], value, bytes);
    slots_[count_++] = {static_cast<std::uint16_t>(used_), static_cast<std::uint16_t>(bytes),
                        is_pointer};
    used_ += (bytes + alignment - 1) / alignment * alignment;
  }

  std::size_t count_ = 0;
  std::size_t used_ = 0;
  std::size_t rank_ = 0;
  std::array<std::size_t, 3> extents_{1, 1, 1};
  // Left unset beyond `count_` and `used_`: clearing them would add to the cost of every launch.
  std::array<Slot, max_count> slots_;
  alignas(alignment) std::array<std::byte, max_bytes> bytes_;
};

}  // namespace plait::detail
