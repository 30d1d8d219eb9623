#pragma once

#include <cstddef>
#include <cstdint>

#include "wc/text.hpp"

namespace plait::wc {

/// A piece of text with all that a kernel needs to count it, so that one copy takes it to a device.
struct Block {
  static constexpr std::size_t capacity = 2 << 20;

  // Device code cannot call the members of std::array.
  alignas(64) std::uint8_t text[capacity];
  std::size_t size;
  Window before;
};

}  // namespace plait::wc
