// Tasks that one worker runs in the order of their submission, so that they need no edges.
//
// The submitting side opens the lineup, appends to it, and may close it at any moment. Closing
// takes back every task that has not ended, even one that is running.
//
// `end_` releases the entries. `cursor_` holds the position of the first task that has not ended,
// and whether it is running. The worker moves it with one compare-and-swap for each task, which
// both ends that task and claims the next; closing exchanges it. So exactly one side decides each
// task's end, and the one who closes acquires the effects of all that have ended. Positions never
// repeat. The worker reads an entry's address before it claims it, since the slot may be refilled
// as soon as the lineup is closed.
//
// A newly opened lineup is held until the tasks that were submitted before it have finished.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "base/hardware.hpp"

namespace plait::detail {

/// The positions from `first` up to `end`.
struct Stretch {
  std::uint64_t first = 0;
  std::uint64_t end = 0;
};

template <class Entry, std::uint64_t Capacity>
class Lineup {
 public:
  [[nodiscard]] Entry* at(std::uint64_t position) const {
    return slot(position).load(std::memory_order_relaxed);
  }

  // For the submitting side.

  void open(std::uint64_t tasks_before) {
    tasks_before_.store(tasks_before, std::memory_order_relaxed);
    opened_at_ = known_first_ = produced_;
  }

  bool has_room() {
    if (produced_ - known_first_ == Capacity)
      known_first_ = cursor_.load(std::memory_order_acquire) / states;
    return produced_ - known_first_ != Capacity;
  }

  void push(Entry& entry) {
    prefetch_for_write(&slots_[(produced_ + 32) % Capacity]);
    slot(produced_).store(&entry, std::memory_order_relaxed);
    end_.store(++produced_, std::memory_order_release);
  }

  struct Rest : Stretch {
    bool is_first_running;
    std::uint64_t ended;  ///< Since it was opened.
  };
  Rest close() {
    const std::uint64_t was = cursor_.exchange(word(produced_, held), std::memory_order_acq_rel);
    return {{was / states, produced_}, was % states == running, was / states - opened_at_};
  }

  // For the worker.

  /// Notes how far the tasks go now, and returns how many are left.
  std::uint64_t look(Stretch& own) const {
    own.first = cursor_.load(std::memory_order_acquire) / states;
    own.end = end_.load(std::memory_order_acquire);
    return own.end - own.first;
  }

  /// Claims the first task of a stretch that is not empty, if `have_finished(tasks_before)`.
  template <class HaveFinished>
  Entry* begin(const Stretch& own, HaveFinished have_finished) {
    std::uint64_t seen = cursor_.load(std::memory_order_relaxed);
    if (seen != word(own.first, free) &&
        (seen != word(own.first, held) ||
         !have_finished(tasks_before_.load(std::memory_order_relaxed))))
      return nullptr;
    Entry* const entry = at(own.first);
    return move(seen, word(own.first, running)) ? entry : nullptr;
  }

  /// Ends the running task, and claims `next` unless the stretch is over. Returns false if the
  /// running task has been taken back.
  bool advance(Stretch& own, Entry*& next) {
    const std::uint64_t ended = own.first++;
    next = own.first == own.end ? nullptr : at(own.first);
    if (own.end - own.first > 12) __builtin_prefetch(at(own.first + 12));
    return move(word(ended, running), word(own.first, next != nullptr ? running : free));
  }

 private:
  enum State : std::uint64_t { held, free, running, states = 4 };

  static std::uint64_t word(std::uint64_t position, State state) {
    return position * states + state;
  }
  bool move(std::uint64_t from, std::uint64_t to) {
    return cursor_.compare_exchange_strong(from, to, std::memory_order_acq_rel);
  }
  [[nodiscard]] std::atomic_ref<Entry*> slot(std::uint64_t position) const {
    return std::atomic_ref<Entry*>(slots_[position % Capacity]);
  }

  // Left uninitialised, so that it costs only the pages that it uses.
  alignas(apart) std::unique_ptr<Entry*[]> slots_ =
      std::make_unique_for_overwrite<Entry*[]>(Capacity);
  alignas(apart) std::uint64_t produced_ = 0;
  std::uint64_t known_first_ = 0;
  std::uint64_t opened_at_ = 0;
  alignas(apart) std::atomic<std::uint64_t> end_{0};
  std::atomic<std::uint64_t> tasks_before_{0};
  alignas(apart) std::atomic<std::uint64_t> cursor_{word(0, held)};
};

}  // namespace plait::detail
