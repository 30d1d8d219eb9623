#include "data/rehearsal.hpp"

#include <algorithm>

#include <plait/error.hpp>

namespace plait::starpu {

std::uintptr_t Rehearsal::allocate(std::size_t bytes) {
  // Each allocation becomes a buffer of its own on OpenCL, which needs this.
  constexpr std::size_t alignment = 1024;
  const std::size_t offset = (size_ + alignment - 1) / alignment * alignment;
  size_ = offset + std::max<std::size_t>(bytes, 1);
  if (block_ == nullptr) return nowhere + offset;
  return memory_node("starpu_malloc_on_node", node_).medium->handle_at(block_ + offset);
}

void Rehearsal::copy(Runs from, Runs to, std::size_t bytes, std::size_t count) {
  if (sink == nullptr) return;
  const auto* const host = reinterpret_cast<const std::byte*>(from.base + from.offset);
  if (packs)
    return (*sink)({host, bytes, count, from.pitch, std::exchange(size_, size_ + bytes * count)});

  const std::size_t offset = to.base + to.offset - nowhere;
  if (offset > size_ || (count - 1) * to.pitch + bytes > size_ - offset)
    throw Error(
        "an interface copies to device memory that it has not got from "
        "starpu_malloc_on_node");
  if (count == 1 || to.pitch == bytes) return (*sink)({host, bytes, count, from.pitch, offset});
  for (std::size_t i = 0; i < count; ++i)
    (*sink)({host + i * from.pitch, bytes, 1, 0, offset + i * to.pitch});
}

}  // namespace plait::starpu
