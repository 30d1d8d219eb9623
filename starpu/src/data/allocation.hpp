#pragma once

#include <cstddef>

namespace plait::detail {
class Spill;
}

namespace plait::starpu {

/// While one lives, what this thread allocates in main memory is for a handle. That is never
/// refused or pinned, and goes to the swap space if one is given and has room.
class ForHandle {
 public:
  explicit ForHandle(detail::Spill* swap_space);
  ForHandle(const ForHandle&) = delete;
  ForHandle& operator=(const ForHandle&) = delete;
  ~ForHandle();

  detail::Spill* const spill;

 private:
  ForHandle* const outer_;
};

/// These call CUDA, and say whether it agreed.
bool pin(void* memory, std::size_t bytes);
bool unpin(void* memory);

}  // namespace plait::starpu
