#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "mpi/transfer.hpp"

namespace plait::detail {

/// Values that wait for their counterpart, by peer and id. Those with equal keys leave in the order
/// in which they came. Entries are reused, so a value keeps whatever memory it has.
template <class Value>
class MatchTable {
 public:
  [[nodiscard]] bool empty() const { return count_ == 0; }

  /// The caller sets the value.
  Value& add(int peer, std::uint64_t id) {
    if (++count_ > buckets_.size()) grow();
    Entry* const entry =
        spare_ != nullptr ? std::exchange(spare_, spare_->next) : &all_.emplace_back();
    entry->peer = peer;
    entry->id = id;
    link(*entry);
    return entry->value;
  }

  /// The value lasts until the next `add`.
  Value* take(int peer, std::uint64_t id) {
    Bucket& bucket = bucket_for(peer, id);
    for (Entry *before = nullptr, *entry = bucket.first; entry != nullptr;
         before = std::exchange(entry, entry->next)) {
      if (entry->id != id || entry->peer != peer) continue;
      (before == nullptr ? bucket.first : before->next) = entry->next;
      if (entry == bucket.last) bucket.last = before;
      entry->next = std::exchange(spare_, entry);
      --count_;
      return &entry->value;
    }
    return nullptr;
  }

  /// Calls `visit(peer, value)`.
  template <class Visit>
  void for_each(Visit visit) const {
    for (const Bucket& bucket : buckets_)
      for (const Entry* entry = bucket.first; entry != nullptr; entry = entry->next)
        visit(entry->peer, entry->value);
  }

 private:
  struct Entry {
    Entry* next = nullptr;
    std::uint64_t id = 0;
    int peer = 0;
    Value value{};
  };
  struct Bucket {
    Entry* first = nullptr;
    Entry* last = nullptr;
  };

  Bucket& bucket_for(int peer, std::uint64_t id) {
    return buckets_[mix(id, static_cast<std::uint64_t>(peer) << 40) & (buckets_.size() - 1)];
  }

  void link(Entry& entry) {
    Bucket& bucket = bucket_for(entry.peer, entry.id);
    entry.next = nullptr;
    (bucket.last == nullptr ? bucket.first : bucket.last->next) = &entry;
    bucket.last = &entry;
  }

  void grow() {
    for (const Bucket& old : std::exchange(buckets_, std::vector<Bucket>(2 * buckets_.size())))
      for (Entry* entry = old.first; entry != nullptr;) link(*std::exchange(entry, entry->next));
  }

  std::vector<Bucket> buckets_ = std::vector<Bucket>(64);
  std::deque<Entry> all_;
  Entry* spare_ = nullptr;
  std::size_t count_ = 0;
};

}  // namespace plait::detail
