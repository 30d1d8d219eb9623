#include "intersect/stream/workers.hpp"

#include <bit>

namespace plait::intersect {

Buffer Workers::buffer(std::size_t bytes) {
  const std::size_t size = std::bit_ceil(std::max<std::size_t>(bytes, 4096));
  auto& unused = unused_[std::countr_zero(size)];
  Memory memory;
  if (const std::scoped_lock lock(mutex_); !unused.empty()) {
    memory = std::move(unused.back());
    unused.pop_back();
  }
  if (!memory) memory = std::make_unique_for_overwrite<std::byte[]>(size);
  return {memory.release(), [this, &unused](std::byte* returned) {
            const std::scoped_lock lock(mutex_);
            unused.emplace_back(returned);
          }};
}

}  // namespace plait::intersect
