// Where the value of one node is. All of it is guarded by Coherence's lock.
#pragma once

#include <array>
#include <cstdint>
#include <list>
#include <memory>
#include <vector>

#include "data/node.hpp"
#include "device/timeline.hpp"

namespace plait::detail {

/// Device memory, and the last ticket in each queue that touches it.
struct Block {
  void* memory = nullptr;
  std::size_t bytes = 0;
  std::array<std::uint64_t, queue_count> used{};
};

/// A node's copy on one device. It is valid from the moment that its writing is enqueued.
struct Replica {
  alignas(std::max_align_t) ViewBytes view{};
  Node* node = nullptr;
  Block block;
  bool valid = false;
  Mark written;
  std::uint64_t last_task = 0;
  unsigned launching = 0;  ///< Tasks whose kernels are being enqueued on it just now.
  std::size_t next_use = 0;
  std::list<Replica>::iterator position;
};

/// The two sides of a cut, one of which has its value from the other's replicas (switches.hpp).
struct Loan {
  std::vector<Node*> lenders;
  std::vector<Node*> borrowers;
};

struct Copies {
  struct OnDevice {
    Replica* replica = nullptr;
    Mark upload;  ///< The last copy that reads the host's memory.
  };

  bool host_valid = true;
  Mark download;  ///< The last copy that writes the host's memory.
  std::vector<OnDevice> devices;

  /// If set, `host_valid` holds only once it does for all lenders.
  std::shared_ptr<Loan> borrowed;
  std::vector<std::shared_ptr<Loan>> lent;

  /// For a converted layout, copies go to and from here.
  std::vector<std::byte> packed;
  bool needs_unpacking = false;

  /// For a private copy, the node that it reduces into. Null for scratch memory.
  Node* owner = nullptr;
};

}  // namespace plait::detail
