#pragma once

#include <cstddef>
#include <list>
#include <optional>
#include <vector>

#include "data/copies.hpp"

namespace plait::detail {

/// The replicas on one device, in order of use, and the account of their memory.
class DeviceMemory {
 public:
  DeviceMemory(Device& device, Timeline& timeline, unsigned id, std::size_t capacity)
      : device_(device), timeline_(timeline), id_(id), capacity_(capacity) {}
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;
  ~DeviceMemory();

  /// In the order in which to evict them. Use moves one to the end.
  [[nodiscard]] std::list<Replica>& replicas() { return replicas_; }

  /// Gives the node an invalid replica, if that needs no eviction and no waiting.
  Replica* create(Node& node);
  void touch(Replica& replica) { replicas_.splice(replicas_.end(), replicas_, replica.position); }

  /// The memory stays taken until the queues are done with it.
  void remove(Replica& replica);

  /// Frees the removed memory that the queues are done with.
  void reap();

  [[nodiscard]] std::size_t in_use() const { return taken_ - removed_bytes_; }
  [[nodiscard]] bool is_freeing() const { return !removed_.empty(); }

  /// Whether `bytes` would be within the capacity once all removed memory is free.
  [[nodiscard]] bool will_fit(std::size_t bytes) const { return in_use() + bytes <= capacity_; }

 private:
  [[nodiscard]] std::optional<Block> allocate(std::size_t bytes);
  [[nodiscard]] bool is_in_use(const Block& block) const;

  Device& device_;
  Timeline& timeline_;
  unsigned id_;
  std::size_t capacity_;
  std::size_t taken_ = 0;
  bool refused_ = false;  ///< The device had less room than the capacity, when last asked.
  std::list<Replica> replicas_;
  std::vector<Block> removed_;
  std::size_t removed_bytes_ = 0;
};

}  // namespace plait::detail
