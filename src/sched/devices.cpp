#include "sched/devices.hpp"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "sched/driver.hpp"
#include "sched/executor.hpp"

namespace plait::detail {
namespace {

/// The bytes that a task needs on a device. A handle that appears twice counts once.
std::size_t footprint(const TaskNode& task, bool exact) {
  std::span<void* const> operands(task.operands, task.use_count);
  std::vector<void*> distinct;
  if (exact) {
    distinct.assign(operands.begin(), operands.end());
    std::sort(distinct.begin(), distinct.end());
    distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
    operands = distinct;
  }
  std::size_t bytes = 0;
  for (void* operand : operands) bytes += static_cast<const Node*>(operand)->bytes();
  return bytes;
}

/// Data that the task changes counts double: elsewhere, it would have to come back as well.
std::size_t resident_bytes(const TaskNode& task, unsigned device) {
  std::size_t bytes = 0;
  for (std::uint32_t i = 0; i < task.use_count; ++i) {
    const auto [node, mode] = task.use(i);
    const Replica* replica = needs_value(mode) ? Coherence::replica(*node, device) : nullptr;
    if (replica != nullptr && replica->valid)
      bytes += replica->block.bytes * (changes_value(mode) ? 2 : 1);
  }
  return bytes;
}

}  // namespace

Devices::Devices(Executor& executor, const Config& config) : executor_(executor), config_(config) {}

Devices::~Devices() = default;

void Devices::stop() {
  for (auto& driver : drivers_)
    if (driver) driver->stop();
}

const Devices::Started& Devices::started(const Backend& backend) {
  for (const Started* known = latest_.load(std::memory_order_acquire); known != nullptr;
       known = known->earlier)
    if (known->backend == &backend) return *known;
  return open(backend);
}

const Devices::Started& Devices::open(const Backend& backend) {
  const std::lock_guard lock(mutex_);
  for (const auto& known : backends_)
    if (known->backend == &backend) return *known;

  auto entry = std::make_unique<Started>();
  entry->backend = &backend;
  BackendInfo found{std::string(backend.name()), {}, "max_devices or PLAIT_MAX_DEVICES is 0"};
  if (config_.max_devices > 0) found = backend.probe();
  entry->name = found.name;
  entry->why_absent = found.why_absent;

  const std::size_t wanted =
      std::min({found.devices.size(), static_cast<std::size_t>(config_.max_devices),
                drivers_.size() - count_});
  for (std::size_t index = 0; index < wanted; ++index) {
    try {
      auto device = backend.open(static_cast<int>(index));
      const std::size_t free = device->free_memory();
      const std::size_t capacity =
          config_.device_memory != 0 ? std::min(config_.device_memory, free) : free / 10 * 9;
      const std::lock_guard sites_lock(executor_.coherence.mutex);
      Site& site = executor_.coherence.add(std::move(device), capacity);
      drivers_[site.id] = std::make_unique<Driver>(
          executor_, site, backend, entry->name + " device " + std::to_string(index));
      entry->place_of[index] = 2U << site.id;
      entry->places |= entry->place_of[index];
      ++count_;
    } catch (const Error& error) {
      entry->why_absent = error.what();
    }
  }
  entry->earlier = latest_.load();
  latest_.store(backends_.emplace_back(std::move(entry)).get(), std::memory_order_release);
  return *backends_.back();
}

std::uint32_t Devices::places(const TaskType& type, const Place& place, std::string& why_not) {
  std::uint32_t found = type.run != nullptr && place.backend == nullptr ? cpu_place : 0;
  if (place.cpu_only) {
    if (found == 0) why_not = "it is tied to the CPU, but its kernel has no CPU implementation";
    return found;
  }
  const Started* tried = nullptr;
  for (const DeviceEntry& entry : type.devices) {
    if (place.backend != nullptr && place.backend != &entry.backend()) continue;
    tried = &started(entry.backend());
    const auto index = static_cast<std::size_t>(place.index);
    if (place.backend == nullptr || place.index < 0)
      found |= tried->places;
    else if (index < tried->place_of.size())
      found |= tried->place_of[index];
  }
  if (found != 0) return found;

  if (tried == nullptr) {
    const std::string name(place.backend->name());
    why_not = "it is tied to " + name + ", but its kernel has no " + name + " implementation";
  } else if (tried->places == 0) {
    why_not = "it needs a " + tried->name + " device, but there is none: " + tried->why_absent;
  } else {
    why_not = "it is tied to " + tried->name + " device " + std::to_string(place.index) +
              ", but the runtime has " + std::to_string(std::popcount(tried->places));
  }
  return 0;
}

Devices::Choice Devices::choose(const TaskNode& task) {
  const std::size_t at_most = footprint(task, false);
  const bool several = std::popcount(task.places >> 1) > 1;
  std::unique_lock lock(executor_.coherence.mutex, std::defer_lock);
  if (several) lock.lock();

  Driver* best = nullptr;
  const Driver* rejected = nullptr;
  std::pair<std::size_t, std::ptrdiff_t> best_score;
  for (std::uint32_t left = task.places >> 1; left != 0; left &= left - 1) {
    const auto device = static_cast<unsigned>(std::countr_zero(left));
    Driver& candidate = driver(device);
    if (candidate.is_lost() ||
        (at_most > candidate.capacity() && footprint(task, true) > candidate.capacity())) {
      rejected = &candidate;
      continue;
    }
    if (!several) return {&candidate};
    const std::pair score(resident_bytes(task, device), -candidate.load());
    if (best == nullptr || score > best_score) {
      best = &candidate;
      best_score = score;
    }
  }
  if (best != nullptr || (task.places & cpu_place) != 0) return {best};
  return {nullptr, rejected->refusal(footprint(task, true))};
}

}  // namespace plait::detail
