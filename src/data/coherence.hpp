#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/spin_lock.hpp"
#include "data/device_memory.hpp"
#include "trace/tracer.hpp"

namespace plait::detail {

/// A started device with its bookkeeping.
struct Site {
  Site(std::unique_ptr<Device> opened, unsigned number, std::size_t capacity)
      : device(std::move(opened)),
        id(number),
        timeline(*device, id),
        memory(*device, timeline, id, capacity) {}
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;
  // No task need have waited for the copies of a switch.
  ~Site() {
    if (!timeline.is_idle()) device->halt();
  }

  std::unique_ptr<Device> device;
  unsigned id;
  Timeline timeline;
  DeviceMemory memory;
  std::unique_ptr<DeviceTracer> tracer;
  std::uint64_t tasks = 0;
  std::uint64_t bytes_up = 0;
  std::uint64_t bytes_down = 0;
  std::size_t evictions_until_ranking = 0;
  /// Asked before a large upload. It returns a report if it wants the time.
  std::function<Timeline::Report(std::size_t bytes)> upload_timer;
  std::deque<Node*> downloads;  ///< One per ticket; it ends with all that are unfinished.
};

/// Thrown when a converted layout cannot take its value back.
struct UnpackFailure {
  Node* node;
  std::exception_ptr cause;
};

/// Moves data between the host and the devices.
///
/// The task graph has already ordered conflicting tasks, but a device task counts as done there
/// once it is enqueued. So each copy remembers the work that writes and reads it, and later work
/// is ordered behind that: on the same device by events, otherwise by waiting on the host.
/// Nothing here waits for a device. A call that would returns the mark to wait for, and is then
/// repeated.
///
/// The uses given here have no private mode. Every call needs `lock` held.
class Coherence {
 public:
  using Wait = std::optional<Mark>;

  alignas(apart) SpinLock lock;

  Site& add(std::unique_ptr<Device> device, std::size_t capacity);
  void remove_last() { sites_.pop_back(); }
  [[nodiscard]] Site& site(unsigned device) const { return *sites_[device]; }
  /// Frees all device memory and stops the devices. No task may be left on them.
  void close() { sites_.clear(); }

  /// Makes the host's memory fit for these uses.
  Wait to_host(std::span<const Use> uses);

  /// Brings values that only other devices have as far as the host.
  Wait gather(std::span<const Use> uses, Site& site);

  enum class Room {
    found,
    needs_ranking,  ///< Put the replicas in the order in which to evict them, and ask again.
    soon,           ///< Ask again when the devices have gone on.
    none,
  };
  /// Gives all uses memory on the device together, evicting other data as needed.
  Room reserve(std::span<const Use> uses, Site& site);

  void poll() {
    for (const auto& site : sites_) site->timeline.poll();
  }

  /// Enqueues the uploads, orders `queue` behind what the uses conflict with, and lists the views.
  static void to_device(std::span<const Use> uses, Site& site, Queue queue,
                        std::vector<void*>& views);

  /// Records that a kernel was enqueued. If it failed, its outputs do not become valid.
  static void commit(std::span<const Use> uses, Mark kernel, bool succeeded);

  /// A copy that still uses the node's host memory.
  [[nodiscard]] Wait copies_under_way(const Node& node) const;

  /// Makes the host's copy the only one. It must be current or unwanted, with no copy under way.
  static void give_back(Node& node);

  /// Gives the node memory on a device, if that needs no eviction.
  bool allocate(Node& node, unsigned device);
  /// Removes a replica that no launch is using. Returns false if its value cannot be saved yet.
  bool evict(Node& node, unsigned device);

  /// Removes the node from all devices, so that it can be freed.
  Wait discard(Node& node);

  /// After a device has failed: reports each node whose value went with it.
  static void abandon(Site& site, const std::function<void(Node&)>& lost);

  /// A device that has the only valid copy of the value or of some of it, unless the host has all.
  static std::optional<unsigned> sole_holder(const Node& node);

  /// The device whose download the host's copy is still waiting for.
  [[nodiscard]] std::optional<unsigned> downloading_from(const Node& node) const;

  /// The node's replica on a device, if it has one.
  static Replica* replica(const Node& node, unsigned device);

 private:
  [[nodiscard]] bool reached(Mark mark) const {
    return mark.ticket == 0 || sites_[mark.device]->timeline.reached(mark.queue, mark.ticket);
  }
  void repack(Node& node);
  void reshape(Node& node);
  Wait start_download(Node& node);
  Wait fetch(Node& node);

  std::vector<std::unique_ptr<Site>> sites_;
};

}  // namespace plait::detail
