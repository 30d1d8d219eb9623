#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>

#include "base/hardware.hpp"

namespace plait::detail {

/// A bounded first-in, first-out queue of pointers with one producer and any number of consumers.
///
/// The producer fills a slot, then releases `tail_`. A consumer acquires `tail_`, copies slots,
/// then claims them by moving `head_`. The producer may refill a slot once it has acquired a
/// `head_` beyond it; a consumer that copied such a slot loses its claim and drops the copy.
/// The positions have 64 bits and never wrap. `Gap` is the distance between the two: a queue that
/// is fed from another core wants them on different cache lines.
template <class T, std::uint64_t Capacity, std::size_t Gap = sizeof(std::uint64_t)>
class StealQueue {
 public:
  /// Producer only.
  bool has_room() {
    if (produced_ - known_head_ == Capacity) known_head_ = head_.load(std::memory_order_acquire);
    return produced_ - known_head_ != Capacity;
  }

  /// Producer only. Returns false if the queue is full.
  bool push(T* item) {
    if (!has_room()) return false;
    prefetch_for_write(&slots_[(produced_ + 16) % Capacity]);
    slot(produced_).store(item, std::memory_order_relaxed);
    tail_.store(++produced_, std::memory_order_release);
    return true;
  }

  T* pop() {
    std::uint64_t head = head_.load(std::memory_order_acquire);
    while (head != tail_.load(std::memory_order_acquire)) {
      T* item = slot(head).load(std::memory_order_relaxed);
      if (head_.compare_exchange_weak(head, head + 1, std::memory_order_acq_rel)) return item;
    }
    return nullptr;
  }

  /// Producer only: the item that is `distance` places from the front, as a hint.
  [[nodiscard]] T* peek(std::uint64_t distance) const {
    const std::uint64_t at = head_.load(std::memory_order_relaxed) + distance;
    return at < produced_ ? slot(at).load(std::memory_order_relaxed) : nullptr;
  }

  /// Takes a `share`-th of the items, rounded up, but at most `most`. Returns the oldest, and puts
  /// the others into `into`: the caller's own queue, which is empty and holds `most`.
  template <std::uint64_t Other>
  T* steal(StealQueue<T, Other>& into, std::uint64_t share, std::uint64_t most) {
    std::uint64_t head = head_.load(std::memory_order_acquire);
    for (;;) {
      const std::uint64_t size = tail_.load(std::memory_order_acquire) - head;
      if (size == 0) return nullptr;
      const std::uint64_t count = std::min((size + share - 1) / share, most);
      T* first = slot(head).load(std::memory_order_relaxed);
      for (std::uint64_t i = 1; i < count; ++i)
        into.slot(into.produced_ + i - 1)
            .store(slot(head + i).load(std::memory_order_relaxed), std::memory_order_relaxed);
      if (!head_.compare_exchange_weak(head, head + count, std::memory_order_acq_rel)) continue;
      if (count > 1) {
        into.known_head_ = into.produced_;
        into.produced_ += count - 1;
        into.tail_.store(into.produced_, std::memory_order_release);
      }
      return first;
    }
  }

  [[nodiscard]] std::uint64_t size() const {
    const std::uint64_t head = head_.load(std::memory_order_acquire);
    return tail_.load(std::memory_order_acquire) - head;
  }

 private:
  template <class, std::uint64_t, std::size_t>
  friend class StealQueue;

  [[nodiscard]] std::atomic_ref<T*> slot(std::uint64_t position) const {
    return std::atomic_ref<T*>(slots_[position % Capacity]);
  }

  // Left uninitialised, so that a large queue costs only the pages that it uses.
  alignas(apart) std::unique_ptr<T*[]> slots_ = std::make_unique_for_overwrite<T*[]>(Capacity);
  alignas(apart) std::uint64_t produced_ = 0;
  std::uint64_t known_head_ = 0;
  alignas(apart) std::atomic<std::uint64_t> head_{0};
  alignas(Gap) std::atomic<std::uint64_t> tail_{0};
};

}  // namespace plait::detail
