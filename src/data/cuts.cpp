#include "data/cuts.hpp"

#include <algorithm>
#include <cstring>
#include <string_view>
#include <utility>

#include "base/listing.hpp"
#include "data/node.hpp"

namespace plait::detail {
namespace {

std::size_t hash_of(std::span<const std::byte> views) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(views.data()), views.size()});
}

bool has_views(const Partition& partition, std::span<const std::byte> views) {
  const std::size_t bytes = partition.parent->layout->view_bytes;
  return partition.parts.size() * bytes == views.size() &&
         std::ranges::all_of(partition.parts, [&](const auto& part) {
           return std::memcmp(part->host.data(), &views[part->position * bytes], bytes) == 0;
         });
}

}  // namespace

Partition::Partition(Node& whole, std::span<const std::byte> views)
    : parent(&whole), hash_(hash_of(views)) {
  const std::size_t bytes = whole.layout->view_bytes;
  parts.reserve(views.size() / bytes);
  for (std::size_t i = 0; i < views.size() / bytes; ++i) {
    Node& part = *parts.emplace_back(std::make_unique<Node>(*whole.layout, &views[i * bytes]));
    part.core = whole.core;
    part.registered = whole.registered;
    part.spill = whole.spill;
    part.partition = this;
    part.position = i;
  }
}

Partition::~Partition() = default;

void Partition::set_level(Level level) {
  std::vector<Partition*>& open = parent->cuts.lists_->open;
  if (level_ == Level::none && level != Level::none) enlist(open, this, &Partition::open_at_);
  if (level_ != Level::none && level == Level::none) unlist(open, *this, &Partition::open_at_);
  level_ = level;
}

Partition* Cuts::find(std::span<const std::byte> views) const {
  if (empty()) return nullptr;
  const auto [first, last] = lists_->by_hash.equal_range(hash_of(views));
  const auto found =
      std::find_if(first, last, [&](const auto& entry) { return has_views(*entry.second, views); });
  return found == last ? nullptr : found->second;
}

Partition& Cuts::add(std::unique_ptr<Partition> partition) {
  if (!lists_) lists_ = std::make_unique<Lists>();
  // Opening follows the task that switches, when it is too late to fail.
  if (lists_->open.capacity() <= lists_->all.size())
    lists_->open.reserve(2 * lists_->all.size() + 1);
  Partition& added = *lists_->all.emplace_back(std::move(partition));
  lists_->by_hash.emplace(added.hash_, &added);
  lists_->parts_until_sweep -= std::min(lists_->parts_until_sweep, added.parts.size());
  return added;
}

void Cuts::sweep(const std::function<bool(Partition&)>& drop) {
  if (!lists_) return;
  std::erase_if(lists_->all, [&](const std::unique_ptr<Partition>& partition) {
    if (!drop(*partition)) return false;
    const auto [first, last] = lists_->by_hash.equal_range(partition->hash_);
    const auto found = std::find_if(
        first, last, [&](const auto& entry) { return entry.second == partition.get(); });
    if (found != last) lists_->by_hash.erase(found);
    return true;
  });
  lists_->parts_until_sweep = lists_->all.size();
}

}  // namespace plait::detail
