// Memory that the program frees, or has allocated.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "base/misuse.hpp"

namespace plait::starpu {

template <class T>
T* reallocate(T* memory, std::size_t count) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
  void* const moved = std::realloc(memory, std::max<std::size_t>(1, count * sizeof(T)));
  if (moved == nullptr) misuse("malloc", "there is no memory left");
  return static_cast<T*>(moved);
}

template <class T>
T* allocate(std::size_t count = 1) {
  return reallocate<T>(nullptr, count);
}

template <class T>
T* allocate_copy(const T* values, std::size_t count) {
  T* const copy = allocate<T>(count);
  std::copy_n(values, count, copy);
  return copy;
}

}  // namespace plait::starpu
