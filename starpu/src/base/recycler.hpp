#pragma once

#include <pthread.h>

#include <array>
#include <cstddef>
#include <cstdlib>
#include <mutex>
#include <utility>
#include <vector>

#include "base/hardware.hpp"
#include "base/memory.hpp"
#include "base/spin_lock.hpp"

namespace plait::starpu {

/// Blocks for a T that one thread allocates and another frees. In malloc the two would take turns
/// at one lock for every block; here blocks change hands in batches. Each comes from malloc, so the
/// program may free one itself, or give one of its own.
template <class T>
class Recycler {
 public:
  static void* take() {
    Batch& own = cache();
    if (own.count == 0 && !refill(own)) return allocate<std::byte>(sizeof(T));
    // Another core had it last.
    for (std::size_t at = 0; own.count > 1 && at < sizeof(T); at += 64)
      detail::prefetch_for_write(static_cast<std::byte*>(own.blocks[own.count - 2]) + at);
    return own.blocks[--own.count];
  }

  static void give(void* block) {
#ifdef __SANITIZE_ADDRESS__
    std::free(block);
#else
    Batch& own = cache();
    if (own.count == own.blocks.size()) hand_in(own);
    own.blocks[own.count++] = block;
#endif
  }

  /// Frees the blocks that no thread has.
  static void trim() {
    for (Batch batch; refill(batch);) batch.free_all();
  }

 private:
  /// As many blocks as the throttle lets be unfinished.
  static constexpr std::size_t most_batches = 512;

  struct Batch {
    void free_all() {
      while (count != 0) std::free(blocks[--count]);
    }
    std::size_t count = 0;
    std::array<void*, 64> blocks;
  };
  struct Store {
    detail::SpinLock lock;
    std::vector<Batch> batches;
  };

  /// On the heap, since a library that is loaded late has little room for each thread. A key's
  /// destructor, unlike that of a thread_local, leaves it usable in handlers that run at exit.
  static Batch& cache() {
    static constinit thread_local Batch* own = nullptr;
    if (own == nullptr) [[unlikely]] {
      static const pthread_key_t key = [] {
        pthread_key_t made{};
        pthread_key_create(&made, [](void*) {
          own->free_all();
          delete std::exchange(own, nullptr);
        });
        return made;
      }();
      pthread_setspecific(key, own = new Batch);
    }
    return *own;
  }
  static Store& store() {
    static auto& shared = *new Store;
    return shared;
  }

  static bool refill(Batch& empty) {
    const std::lock_guard lock(store().lock);
    if (store().batches.empty()) return false;
    empty = store().batches.back();
    store().batches.pop_back();
    return true;
  }

  static void hand_in(Batch& full) {
    std::unique_lock lock(store().lock);
    if (store().batches.size() < most_batches) {
      store().batches.push_back(full);
      full.count = 0;
    }
    lock.unlock();
    full.free_all();
  }
};

}  // namespace plait::starpu
