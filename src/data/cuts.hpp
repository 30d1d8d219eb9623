// The ways in which a node is cut. A program may keep a great many, such as a window for each row,
// so finding, adding, opening and closing one do not go through all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace plait::detail {

struct Node;

/// How far data may be used as things stand.
enum class Level : std::uint8_t { none, read, write };

/// How much of a handle has been written.
enum class Value : std::uint8_t { none, partial, full };

/// One way to cut a node. A partition that is open for writing has no open sibling, and its
/// parent is unusable meanwhile; any number can be open for reading beside their parent.
class Partition {
 public:
  /// Makes a part for each of the views, which lie one after the other.
  Partition(Node& whole, std::span<const std::byte> views);
  Partition(const Partition&) = delete;
  Partition& operator=(const Partition&) = delete;
  ~Partition();

  [[nodiscard]] Level level() const { return level_; }
  void set_level(Level level);

  Node* const parent;
  std::vector<std::unique_ptr<Node>> parts;
  /// If the parts do not cover the parent: what the rest of it held when they became writable.
  std::optional<Value> gaps;

 private:
  friend class Cuts;

  Level level_ = Level::none;
  std::size_t open_at_ = 0;
  std::size_t hash_;
};

/// A node's partitions, in the order of their making.
class Cuts {
 public:
  using All = std::span<const std::unique_ptr<Partition>>;

  [[nodiscard]] All all() const { return lists_ ? lists_->all : All(); }
  [[nodiscard]] bool empty() const { return all().empty(); }
  /// In no order. Closing one moves the last to its place.
  [[nodiscard]] std::span<Partition* const> open() const {
    return lists_ ? lists_->open : std::span<Partition* const>();
  }
  /// The level of those that are open.
  [[nodiscard]] Level level() const { return open().empty() ? Level::none : open()[0]->level(); }

  /// The one with just these views, if any.
  [[nodiscard]] Partition* find(std::span<const std::byte> views) const;
  Partition& add(std::unique_ptr<Partition> partition);

  /// Whether so many new parts, with those since the last sweep, pay for another.
  [[nodiscard]] bool is_worth_sweeping(std::size_t new_parts) const {
    return lists_ && new_parts >= lists_->parts_until_sweep;
  }
  /// Removes those for which `drop` returns true, which must have closed them.
  void sweep(const std::function<bool(Partition&)>& drop);
  void clear() { lists_.reset(); }

 private:
  friend class Partition;

  struct Lists {
    std::vector<std::unique_ptr<Partition>> all;
    std::vector<Partition*> open;
    std::unordered_multimap<std::size_t, Partition*> by_hash;
    std::size_t parts_until_sweep = 0;
  };

  std::unique_ptr<Lists> lists_;  ///< Most nodes are never cut.
};

}  // namespace plait::detail
