// Memory nodes: main memory, the devices that the core drives, and disks.
#pragma once

#include <starpu.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include <plait/backend.hpp>

namespace plait::detail {
class Spill;
}

namespace plait::starpu {

/// Where runs of bytes lie: from `offset` into an allocation on, `pitch` apart.
struct Runs {
  std::uintptr_t base;
  std::size_t offset = 0;
  std::size_t pitch = 0;
};

/// The program's own allocations and copies on a node other than main memory. They are outside
/// the core's coherence. Calls return when they are done, and throw if they fail.
class Medium {
 public:
  virtual ~Medium() = default;
  /// Zero if there is no room.
  virtual std::uintptr_t allocate(std::size_t bytes) = 0;
  virtual void release(std::uintptr_t base, std::size_t bytes) = 0;
  virtual void read(Runs from, Runs host, std::size_t bytes, std::size_t count) = 0;
  virtual void write(Runs host, Runs to, std::size_t bytes, std::size_t count) = 0;
  /// Enqueues a copy within the node behind the kernel that this thread is launching.
  virtual void enqueue_copy(Runs from, Runs to, std::size_t bytes, std::size_t count);
  /// Waits for what the kernel that this thread is launching has enqueued.
  virtual void finish_launch() {}
  /// What a kernel takes for one of the core's addresses on the node.
  [[nodiscard]] virtual std::uintptr_t handle_at(void* address) const {
    return reinterpret_cast<std::uintptr_t>(address);
  }
};

std::unique_ptr<Medium> cuda_medium(int device);
/// `context` is any launch context of the device.
std::unique_ptr<Medium> opencl_medium(void* context);

struct MemoryNode {
  starpu_node_kind kind = STARPU_UNUSED;
  int devid = 0;
  std::unique_ptr<Medium> medium;
  Place place;        ///< Of a device,
  unsigned site = 0;  ///< and its number in the core.
  starpu_ssize_t limit = -1;
  std::atomic<std::size_t> used{0};  ///< Without the core's copies on a device.
  int default_flags = STARPU_MALLOC_PINNED | STARPU_MALLOC_COUNT;

  [[nodiscard]] bool is_device() const { return place.backend != nullptr; }
  /// Whether its allocations are addresses.
  [[nodiscard]] bool has_pointers() const {
    return kind == STARPU_CPU_RAM || kind == STARPU_CUDA_RAM;
  }
};

/// Misuse if there is no such node. Main memory is there before starpu_init too.
MemoryNode& memory_node(const char* call, unsigned id);

/// Returns the new node's id.
unsigned add_node(starpu_node_kind kind, std::unique_ptr<Medium> medium, starpu_ssize_t limit);

/// The first device's node, or 0.
unsigned first_device_node();

/// Where data that the runtime allocates goes beyond main memory's limit. It may be null.
std::shared_ptr<detail::Spill> swap_space();
/// These count against the size of its disk. The first returns false if that is used up.
bool take_swap_space(std::size_t bytes);
void give_back_swap_space(std::size_t bytes);
/// Registers the disk that the environment names.
void start_disks();
void stop_disks();

}  // namespace plait::starpu
