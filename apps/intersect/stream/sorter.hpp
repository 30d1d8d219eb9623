// Sorts any number of items in bounded memory. Tasks sort runs into a temporary file. A merge takes
// what is below a common limit from a window of each run, and tasks sort those shares again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "common/descriptor.hpp"
#include "intersect/stream/workers.hpp"

namespace plait::intersect {

struct SortSizes {
  std::size_t run = 512 << 10;  ///< Items that one task sorts.
  std::size_t ways = 128;       ///< Runs that are merged at once. More take further passes.
};

/// A key that remembers its place in the list.
struct PlacedKey {
  std::uint64_t key;
  std::uint64_t place;
};

/// `Item` is std::uint64_t or PlacedKey.
template <class Item>
class Sorter {
 public:
  struct Items {
    Buffer buffer;
    std::size_t size = 0;

    [[nodiscard]] std::span<Item> span() const { return {start_of<Item>(buffer), size}; }
  };

  Sorter(Workers& workers, SortSizes sizes);
  ~Sorter();

  void add(Item item) {
    if (filling_.size == room_) start_run();
    start_of<Item>(filling_.buffer)[filling_.size++] = item;
  }

  /// Ends the adding.
  void close();
  /// The next items in order. None at the end.
  Items next();

 private:
  struct Run {
    std::uint64_t begin;  ///< In items.
    std::uint64_t end;
  };
  class Merge;

  void start_run();
  void spill();
  void merge_pass();

  Workers& workers_;
  SortSizes sizes_;
  Items filling_;
  std::size_t room_ = 0;
  std::unique_ptr<tool::Descriptor> file_;
  std::vector<Run> runs_;
  std::unique_ptr<Merge> merge_;
  Ahead<Items> ahead_;
};

}  // namespace plait::intersect
