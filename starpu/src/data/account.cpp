// How much memory of each node is in use.
#include <algorithm>
#include <array>
#include <condition_variable>
#include <mutex>

#include "base/state.hpp"
#include "data/nodes.hpp"
#include "runtime/core.hpp"

using namespace plait::starpu;

namespace {

std::mutex mutex;
std::condition_variable freed;
std::atomic<unsigned> waiting{0};

/// The core's copies are left out: it evicts them to make room for its own.
bool fits(const MemoryNode& node, std::size_t used, std::size_t bytes) {
  const auto limit = static_cast<std::size_t>(node.limit);
  return node.limit < 0 || (bytes <= limit && used <= limit - bytes);
}

bool try_to_take(MemoryNode& node, std::size_t bytes) {
  for (std::size_t used = node.used; fits(node, used, bytes);)
    if (node.used.compare_exchange_weak(used, used + bytes)) return true;
  return false;
}

template <class Done>
void wait_for_room(const char* call, const MemoryNode& node, std::size_t bytes, Done done) {
  if (!fits(node, 0, bytes))
    misuse(call, "it would wait for ever: the node's limit is below " + std::to_string(bytes));
  std::unique_lock lock(mutex);
  ++waiting;
  freed.wait(lock, done);
  --waiting;
}

template <class Amount>
starpu_ssize_t sum_of_limited(Amount amount) {
  starpu_ssize_t sum = 0;
  for (unsigned node = 0; node < starpu_memory_nodes_get_count(); ++node)
    sum += std::max<starpu_ssize_t>(amount(node), 0);
  return sum;
}

}  // namespace

int starpu_memory_allocate(unsigned node, size_t size, int flags) {
  MemoryNode& of = memory_node(__func__, node);
  if ((flags & STARPU_MEMORY_WAIT) != 0)
    wait_for_room(__func__, of, size, [&] { return try_to_take(of, size); });
  else if ((flags & STARPU_MEMORY_OVERFLOW) != 0)
    of.used += size;
  else if (!try_to_take(of, size))
    return -ENOMEM;
  return 0;
}

void starpu_memory_deallocate(unsigned node, size_t size) {
  // Programs free with other flags than they allocated with, so this stops at zero.
  auto& used = memory_node(__func__, node).used;
  for (std::size_t was = used; !used.compare_exchange_weak(was, was - std::min(was, size));) {
  }
  if (waiting == 0) return;
  const std::lock_guard lock(mutex);
  freed.notify_all();
}

void starpu_memory_wait_available(unsigned node, size_t size) {
  const MemoryNode& of = memory_node(__func__, node);
  wait_for_room(__func__, of, size, [&] { return fits(of, of.used, size); });
}

starpu_ssize_t starpu_memory_get_total(unsigned node) { return memory_node(__func__, node).limit; }

size_t starpu_memory_get_used(unsigned node) {
  const MemoryNode& of = memory_node(__func__, node);
  if (!of.is_device()) return of.used;
  auto& coherence = state(__func__).core.executor.coherence;
  const std::lock_guard lock(coherence.lock);
  return of.used + coherence.site(of.site).memory.in_use();
}

starpu_ssize_t starpu_memory_get_available(unsigned node) {
  const starpu_ssize_t total = starpu_memory_get_total(node);
  if (total < 0) return -1;
  return std::max<starpu_ssize_t>(total - static_cast<starpu_ssize_t>(starpu_memory_get_used(node)),
                                  0);
}

starpu_ssize_t starpu_memory_get_total_all_nodes() {
  return sum_of_limited(starpu_memory_get_total);
}
starpu_ssize_t starpu_memory_get_available_all_nodes() {
  return sum_of_limited(starpu_memory_get_available);
}
size_t starpu_memory_get_used_all_nodes() {
  return static_cast<size_t>(sum_of_limited(
      [](unsigned node) { return static_cast<starpu_ssize_t>(starpu_memory_get_used(node)); }));
}

void starpu_data_display_memory_stats() {
  for (unsigned node = 0; node < starpu_memory_nodes_get_count(); ++node) {
    std::array<char, 32> name{};
    starpu_memory_node_get_name(node, name.data(), name.size());
    std::fprintf(stderr, "%s: %zu bytes in use\n", name.data(), starpu_memory_get_used(node));
  }
}
