#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <plait/config.hpp>

#include "device/device.hpp"

namespace plait::detail {

class Driver;
class Executor;

/// One back end, as one runtime sees it. Nothing of it is touched before it is needed.
struct Family {
  const Backend* backend = nullptr;
  std::string name;

  Family* earlier = nullptr;

  std::atomic<bool> offered{false};  ///< The devices that suit automatic placement have started.
  std::atomic<bool> required{
      false};                     ///< All have started that a task tied to the back end may use.
  std::atomic<float> forgone{0};  ///< Nanoseconds that starting it would have saved so far.

  // Guarded by the mutex of Devices.
  bool probed = false;
  BackendInfo info;          ///< Of this process's share.
  std::vector<int> numbers;  ///< The back end's own number for each device.
  unsigned sharers = 1;      ///< Processes that use the same GPU.
  std::vector<bool> tried;
};

/// For a device that a layer above starts by hand. Zeros leave the choice to the runtime.
struct DeviceTerms {
  std::size_t capacity = 0;
  /// Kernels use only this many queues, so that state which is kept per queue can be few.
  unsigned streams = 0;
};

/// Starts the devices of one runtime, each at first need.
class Devices {
 public:
  static constexpr unsigned most = 32;

  Devices(Executor& executor, const Config& config);
  ~Devices();

  void stop();

  Family& family(const Backend& backend);

  /// Starts the devices that have neither the CPU's cores nor a card that another back end drives.
  void offer(Family& family);
  /// Starts all devices, but for CPU devices if there are others. Returns how many run.
  unsigned require(Family& family);

  /// From now on the runtime starts none of the family's devices of its own accord.
  static void seal(Family& family);
  /// The devices that `start` can start.
  const BackendInfo& list(Family& family);
  /// Starts a device for all tasks that it suits. Returns null if that fails; `list` says why.
  Driver* start(Family& family, std::size_t index, DeviceTerms terms);

  /// Starts what a task needs that cannot run on the CPU, or may not. Returns why it can run
  /// nowhere, or an empty string.
  std::string provide_for(const TaskType& type, const Place& place);

  [[nodiscard]] std::span<const std::unique_ptr<Driver>> drivers() const {
    return {drivers_.data(), count_.load(std::memory_order_acquire)};
  }
  [[nodiscard]] Driver& driver(unsigned device) const { return *drivers_[device]; }

  /// Whether a started device can run the task.
  [[nodiscard]] bool serves(const TaskType& type, const Place& place) const;

 private:
  void probe(Family& family) const;
  void open(Family& family, std::size_t index, std::optional<DeviceTerms> terms = {});
  [[nodiscard]] bool is_automatic(const Family& family, const DeviceInfo& device) const;
  [[nodiscard]] unsigned count(const Family& family) const;

  Executor& executor_;
  const Config& config_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Family>> families_;
  std::atomic<Family*> latest_{nullptr};  ///< The same, as a list that needs no lock.
  std::array<std::unique_ptr<Driver>, most> drivers_;
  std::atomic<unsigned> count_{0};
};

}  // namespace plait::detail
