#include "data/device_memory.hpp"

#include <algorithm>

namespace plait::detail {

DeviceMemory::~DeviceMemory() {
  while (!replicas_.empty()) remove(replicas_.front());
  for (const Block& block : removed_) device_.release(block.memory);
}

std::optional<Block> DeviceMemory::allocate(std::size_t bytes) {
  if (taken_ + bytes > capacity_ || refused_) reap();
  Block block{.bytes = bytes};
  if (taken_ + bytes <= capacity_) {
    timeline_.attempt(
        [&](Device& device) { block.memory = device.allocate(std::max<std::size_t>(bytes, 1)); });
    refused_ = block.memory == nullptr;
    if (!refused_) {
      taken_ += bytes;
      return block;
    }
  }
  // A removed block can be reused at once: its tickets make the new owner's work wait.
  const auto same = std::find_if(removed_.begin(), removed_.end(),
                                 [&](const Block& removed) { return removed.bytes == bytes; });
  if (same == removed_.end()) return std::nullopt;
  block = *same;
  removed_.erase(same);
  removed_bytes_ -= bytes;
  return block;
}

Replica* DeviceMemory::create(Node& node) {
  const auto block = allocate(node.bytes());
  if (!block) return nullptr;
  Replica& replica = replicas_.emplace_back();
  replica.position = std::prev(replicas_.end());
  replica.node = &node;
  replica.block = *block;
  node.layout->place(node.host.data(), block->memory, replica.view.data());
  node.copies->devices[id_].replica = &replica;
  return &replica;
}

void DeviceMemory::remove(Replica& replica) {
  removed_.push_back(replica.block);
  removed_bytes_ += replica.block.bytes;
  replica.node->copies->devices[id_].replica = nullptr;
  replicas_.erase(replica.position);
}

bool DeviceMemory::is_in_use(const Block& block) const {
  for (Queue queue = 0; queue < queue_count; ++queue)
    if (!timeline_.reached(queue, block.used[queue])) return true;
  return false;
}

void DeviceMemory::reap() {
  std::erase_if(removed_, [&](const Block& block) {
    if (is_in_use(block)) return false;
    device_.release(block.memory);
    taken_ -= block.bytes;
    removed_bytes_ -= block.bytes;
    return true;
  });
}

}  // namespace plait::detail
