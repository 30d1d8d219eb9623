// Allocating on memory nodes.
#include "data/allocation.hpp"

#include <algorithm>
#include <bit>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <utility>

#include "base/misuse.hpp"
#include "data/nodes.hpp"
#include "data/rehearsal.hpp"
#include "data/spill.hpp"

namespace plait::starpu {
namespace {

// Pinning takes whole pages, and less is not worth the call.
constexpr std::size_t page = 4096;

thread_local ForHandle* for_handle = nullptr;

std::size_t alignment = alignof(std::max_align_t);
starpu_malloc_hook own_malloc = nullptr;
starpu_free_hook own_free = nullptr;

/// The allocations that `free` alone does not undo.
class Unusual {
 public:
  struct Origin {
    detail::Spill* spill;  ///< Null if it is pinned.
    std::size_t bytes;
  };

  void add(void* memory, Origin origin) {
    const std::lock_guard lock(mutex_);
    origins_.emplace(memory, origin);
    any_ = true;
  }
  std::optional<Origin> take(void* memory) {
    if (!any_) return std::nullopt;
    const std::lock_guard lock(mutex_);
    const auto found = origins_.extract(memory);
    return found.empty() ? std::nullopt : std::optional(found.mapped());
  }

 private:
  std::atomic<bool> any_{false};
  std::mutex mutex_;
  std::unordered_map<void*, Origin> origins_;
} unusual;

bool has_cuda() { return starpu_memory_nodes_get_count_by_kind(STARPU_CUDA_RAM) != 0; }

bool count(unsigned node, std::size_t bytes, int flags) {
  if ((flags & STARPU_MALLOC_COUNT) == 0) return true;
  if (for_handle != nullptr)
    flags = STARPU_MEMORY_OVERFLOW;
  else if ((flags & STARPU_MALLOC_NORECLAIM) != 0 && (flags & STARPU_MEMORY_WAIT) == 0)
    flags |= STARPU_MEMORY_OVERFLOW;
  return starpu_memory_allocate(node, bytes, flags) == 0;
}

void uncount(unsigned node, std::size_t bytes, int flags) {
  if ((flags & STARPU_MALLOC_COUNT) != 0) starpu_memory_deallocate(node, bytes);
}

void* allocate_on_host(std::size_t bytes, int flags) {
  void* memory = nullptr;
  if (own_malloc != nullptr)
    return own_malloc(STARPU_MAIN_RAM, &memory, bytes, flags) == 0 ? memory : nullptr;
  const bool pinned =
      (flags & STARPU_MALLOC_PINNED) != 0 && for_handle == nullptr && bytes >= page && has_cuda();
  if (pinned && bytes <= PTRDIFF_MAX) bytes = (bytes + page - 1) / page * page;
  if (posix_memalign(&memory, std::max(alignment, pinned ? page : 0),
                     std::max<std::size_t>(bytes, 1)) != 0)
    return nullptr;
  if (pinned && pin(memory, bytes)) unusual.add(memory, {nullptr, bytes});
  return memory;
}

void* allocate(unsigned node, std::size_t bytes, int flags) {
  if (node == STARPU_MAIN_RAM && for_handle != nullptr && for_handle->spill != nullptr &&
      bytes >= detail::Spill::least_bytes && take_swap_space(bytes)) {
    void* memory = for_handle->spill->map(bytes);
    unusual.add(memory, {for_handle->spill, bytes});
    return memory;
  }
  Medium* const medium = memory_node("starpu_malloc_on_node", node).medium.get();
  if (!count(node, bytes, flags)) return nullptr;
  void* memory = medium == nullptr ? allocate_on_host(bytes, flags)
                                   : reinterpret_cast<void*>(medium->allocate(bytes));
  if (memory == nullptr) uncount(node, bytes, flags);
  return memory;
}

void free_on_host(void* memory, std::size_t bytes, int flags) {
  if (memory == nullptr) return;
  const auto origin = unusual.take(memory);
  if (origin && origin->spill != nullptr) {
    origin->spill->unmap(memory, origin->bytes);
    return give_back_swap_space(origin->bytes);
  }
  if (origin) unpin(memory);
  if (own_free != nullptr && !origin)
    own_free(STARPU_MAIN_RAM, memory, bytes, flags);
  else
    std::free(memory);
  uncount(STARPU_MAIN_RAM, bytes, flags);
}

}  // namespace

ForHandle::ForHandle(detail::Spill* swap_space)
    : spill(swap_space), outer_(std::exchange(for_handle, this)) {}
ForHandle::~ForHandle() { for_handle = outer_; }

}  // namespace plait::starpu

using namespace plait::starpu;

int starpu_malloc_flags(void** address, size_t bytes, int flags) {
  if (address == nullptr) misuse(__func__, "it needs a place for the address");
  *address = guarded(__func__, [&] { return allocate(STARPU_MAIN_RAM, bytes, flags); });
  return *address == nullptr ? -ENOMEM : 0;
}

int starpu_free_flags(void* memory, size_t bytes, int flags) {
  free_on_host(memory, bytes, flags);
  return 0;
}

int starpu_malloc(void** address, size_t bytes) {
  return starpu_malloc_flags(address, bytes, STARPU_MALLOC_PINNED);
}
int starpu_free_noflag(void* memory, size_t bytes) {
  return starpu_free_flags(memory, bytes, STARPU_MALLOC_PINNED);
}
int starpu_free(void* memory) { return starpu_free_noflag(memory, 0); }

void starpu_malloc_set_align(size_t align) {
  if (!std::has_single_bit(align)) misuse(__func__, "the alignment must be a power of two");
  alignment = std::max(alignment, align);
}

void starpu_malloc_set_hooks(starpu_malloc_hook malloc_hook, starpu_free_hook free_hook) {
  own_malloc = malloc_hook;
  own_free = free_hook;
}

// Only CUDA copies faster from pinned memory.
int starpu_memory_pin(void* addr, size_t size) { return !has_cuda() || pin(addr, size) ? 0 : -1; }
int starpu_memory_unpin(void* addr, size_t /*size*/) { return !has_cuda() || unpin(addr) ? 0 : -1; }

uintptr_t starpu_malloc_on_node_flags(unsigned dst_node, size_t size, int flags) {
  return guarded(__func__, [&] {
    if (Rehearsal* rehearsal = Rehearsal::on(dst_node)) return rehearsal->allocate(size);
    return reinterpret_cast<uintptr_t>(allocate(dst_node, size, flags));
  });
}

void starpu_free_on_node_flags(unsigned dst_node, uintptr_t addr, size_t size, int flags) {
  if (addr == 0 || Rehearsal::on(dst_node) != nullptr) return;
  Medium* const medium = memory_node(__func__, dst_node).medium.get();
  if (medium == nullptr) return free_on_host(reinterpret_cast<void*>(addr), size, flags);
  guarded(__func__, [&] { medium->release(addr, size); });
  uncount(dst_node, size, flags);
}

uintptr_t starpu_malloc_on_node(unsigned dst_node, size_t size) {
  return starpu_malloc_on_node_flags(dst_node, size, memory_node(__func__, dst_node).default_flags);
}

void starpu_free_on_node(unsigned dst_node, uintptr_t addr, size_t size) {
  starpu_free_on_node_flags(dst_node, addr, size, memory_node(__func__, dst_node).default_flags);
}

void starpu_malloc_on_node_set_default_flags(unsigned node, int flags) {
  memory_node(__func__, node).default_flags = flags;
}
