#pragma once

#include <cstddef>
#include <cstring>

namespace plait::starpu {

/// Most values are one number or one pointer, which is not worth a call.
inline void copy_value(void* to, const void* from, std::size_t size) {
  if (size == 4)
    std::memcpy(to, from, 4);
  else if (size == 8)
    std::memcpy(to, from, 8);
  else if (size != 0)
    std::memcpy(to, from, size);
}

inline void put_value(char* at, const void* value, std::size_t size) {
  std::memcpy(at, &size, sizeof size);
  copy_value(at + sizeof size, value, size);
}

}  // namespace plait::starpu
