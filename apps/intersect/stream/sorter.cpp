#include "intersect/stream/sorter.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>
#include <stdexcept>

namespace plait::intersect {
namespace {

constexpr std::size_t most_sorting_tasks = 4;

std::uint64_t key_of(std::uint64_t item) { return item; }
std::uint64_t key_of(const PlacedKey& item) { return item.key; }

/// The file has no name, so nothing is left of it however the process ends.
std::unique_ptr<tool::Descriptor> temporary_file() {
  const char* const chosen = std::getenv("TMPDIR");
  const std::string folder = chosen != nullptr && *chosen != 0 ? chosen : "/tmp";
  const std::string name = "the temporary file for --sort in " + folder + " (set by TMPDIR)";
  std::string path = folder + "/plait-intersect-XXXXXX";
  auto file = std::make_unique<tool::Descriptor>(mkstemp(path.data()), name);
  unlink(path.c_str());
  return file;
}

/// A radix sort on the bits in which the keys differ.
template <class Items>
Items sorted(Workers& workers, Items items) {
  std::uint64_t least = ~std::uint64_t{0};
  std::uint64_t most = 0;
  bool in_order = true;
  for (const auto& item : items.span()) {
    in_order &= key_of(item) >= most;
    least = std::min(least, key_of(item));
    most = std::max(most, key_of(item));
  }
  if (in_order) return items;

  constexpr int bits = 11;
  Items other{workers.buffer(items.span().size_bytes()), items.size};
  for (int shift = 0; shift < 64 && (most - least) >> shift != 0; shift += bits) {
    const auto digit = [=](const auto& item) {
      return ((key_of(item) - least) >> shift) % (1 << bits);
    };
    std::array<std::uint32_t, 1 << bits> places{};
    for (const auto& item : items.span()) ++places[digit(item)];
    for (std::uint32_t sum = 0; std::uint32_t & place : places) sum += std::exchange(place, sum);
    const auto to = other.span();
    for (const auto& item : items.span()) to[places[digit(item)]++] = item;
    std::swap(items, other);
  }
  return items;
}

}  // namespace

template <class Item>
class Sorter<Item>::Merge {
 public:
  Merge(Workers& workers, const tool::Descriptor& file, std::span<const Run> runs,
        std::size_t items)
      : workers_(workers),
        file_(file),
        window_size_(std::max<std::size_t>(items / runs.size(), 2)),
        memory_(workers.buffer(window_size_ * runs.size() * sizeof(Item))),
        ahead_(workers, "merge runs", 2, most_sorting_tasks) {
    for (Item* start = start_of<Item>(memory_); const Run& run : runs) {
      windows_.push_back({run, start, {}});
      start += window_size_;
    }
  }

  Items next() {
    while (!ahead_.full()) {
      const Items share = gather();
      if (share.size == 0) break;
      ahead_.push(share.span().size_bytes(), [this, share] { return sorted(workers_, share); });
    }
    return ahead_.empty() ? Items() : ahead_.pop();
  }

 private:
  struct Window {
    Run unread;
    Item* start;
    std::span<Item> items;
  };

  void top_up(Window& window) const {
    const std::size_t held = window.items.size();
    const std::size_t more = std::min(window_size_ - held, window.unread.end - window.unread.begin);
    if (2 * held > window_size_ || more == 0) return;
    std::ranges::copy(window.items, window.start);
    const std::size_t bytes = more * sizeof(Item);
    if (file_.read_at(window.unread.begin * sizeof(Item), window.start + held, bytes) != bytes)
      throw std::runtime_error(file_.name() + " is cut off");
    window.unread.begin += more;
    window.items = {window.start, held + more};
  }

  Items gather() {
    std::uint64_t limit = ~std::uint64_t{0};
    for (Window& window : windows_) {
      top_up(window);
      if (window.unread.begin != window.unread.end)
        limit = std::min(limit, key_of(window.items.back()));
    }
    Items share{workers_.buffer(window_size_ * windows_.size() * sizeof(Item))};
    for (Window& window : windows_) {
      const auto end = std::ranges::partition_point(
          window.items, [&](const Item& item) { return key_of(item) <= limit; });
      std::copy(window.items.begin(), end, start_of<Item>(share.buffer) + share.size);
      share.size += static_cast<std::size_t>(end - window.items.begin());
      window.items = {end, window.items.end()};
    }
    return share;
  }

  Workers& workers_;
  const tool::Descriptor& file_;
  std::size_t window_size_;
  Buffer memory_;
  std::vector<Window> windows_;
  Ahead<Items> ahead_;
};

template <class Item>
Sorter<Item>::Sorter(Workers& workers, SortSizes sizes)
    : workers_(workers), sizes_(sizes), ahead_(workers, "sort run", 2, most_sorting_tasks) {}

template <class Item>
Sorter<Item>::~Sorter() = default;

template <class Item>
void Sorter<Item>::start_run() {
  if (filling_.size != 0) spill();
  room_ = sizes_.run;
  filling_ = {workers_.buffer(room_ * sizeof(Item))};
}

template <class Item>
void Sorter<Item>::spill() {
  if (!file_) file_ = temporary_file();
  const std::uint64_t begin = runs_.empty() ? 0 : runs_.back().end;
  const Items items = std::exchange(filling_, {});
  runs_.push_back({begin, begin + items.size});
  while (ahead_.full()) ahead_.pop();
  ahead_.push(items.span().size_bytes(), [this, begin, items] {
    file_->write_at(begin * sizeof(Item), std::as_bytes(sorted(workers_, items).span()));
    return Items();
  });
}

template <class Item>
void Sorter<Item>::merge_pass() {
  auto file = temporary_file();
  std::vector<Run> merged;
  std::uint64_t end = 0;
  for (std::span<const Run> rest = runs_; !rest.empty();) {
    const auto group = rest.first(std::min(rest.size(), sizes_.ways));
    rest = rest.subspan(group.size());
    Merge merge(workers_, *file_, group, sizes_.run);
    for (Items items = merge.next(); items.size != 0; end += items.size, items = merge.next())
      file->write_at(end * sizeof(Item), std::as_bytes(items.span()));
    merged.push_back({group.front().begin, end});
  }
  file_ = std::move(file);
  runs_ = std::move(merged);
}

template <class Item>
void Sorter<Item>::close() {
  if (runs_.empty()) {
    const Items items = std::exchange(filling_, {});
    ahead_.push(items.span().size_bytes(), [this, items] { return sorted(workers_, items); });
    return;
  }
  spill();
  while (!ahead_.empty()) ahead_.pop();
  while (runs_.size() > sizes_.ways) merge_pass();
  merge_ = std::make_unique<Merge>(workers_, *file_, runs_, sizes_.run);
}

template <class Item>
typename Sorter<Item>::Items Sorter<Item>::next() {
  if (merge_) return merge_->next();
  return ahead_.empty() ? Items() : ahead_.pop();
}

template class Sorter<std::uint64_t>;
template class Sorter<PlacedKey>;

}  // namespace plait::intersect
