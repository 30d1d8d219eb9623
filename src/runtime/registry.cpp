#include "runtime/registry.hpp"

#include <iterator>

#include <plait/error.hpp>

#include "base/regions.hpp"

namespace plait::detail {

Registry::Ranges::iterator Registry::seek(std::uintptr_t address) {
  if (finger_ == ranges_.end() || finger_->first >= address) {
    auto at = finger_;
    for (int step = 0; step < 2; ++step, --at)
      if (at == ranges_.begin() || std::prev(at)->first < address) return at;
  }
  return ranges_.lower_bound(address);
}

void Registry::add(const Node& node) {
  try {
    node.for_each_region([&](const Region& region) {
      if (region.data == nullptr) throw Error("cannot register a null pointer");
      if (region.count > 1 && region.pitch < region.bytes)
        throw Error("cannot register a matrix whose ld is less than its rows");
      if (region.is_pattern) return;
      const std::uintptr_t start = address_of(region);
      const std::uintptr_t end = start + flattened(region).bytes;

      const auto after = finger_ = seek(end);
      bool overlaps = false;
      for (auto range = after; range != ranges_.begin() && std::prev(range)->second.end > start;) {
        --range;
        overlaps = true;
        if (!node.layout->read_only || !range->second.node->layout->read_only)
          throw Error("cannot register memory that overlaps " + describe(*range->second.node) +
                      "; copy that handle, or split it");
      }
      if (!overlaps) ranges_.emplace_hint(after, start, Range{end, &node});
    });
  } catch (...) {
    remove(node);
    throw;
  }
}

void Registry::remove(const Node& node) {
  node.for_each_region([&](const Region& region) {
    const auto found = seek(address_of(region));
    if (found != ranges_.end() && found->first == address_of(region) && found->second.node == &node)
      finger_ = ranges_.erase(found);
  });
}

}  // namespace plait::detail
