// What kernels and copies have been seen to take.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <plait/detail/task_type.hpp>

#include "base/hardware.hpp"
#include "base/spin_lock.hpp"
#include "sched/model_file.hpp"

namespace plait::detail {

/// The time of one kernel on one kind of device. Updates that collide may lose a sample.
class Estimate {
 public:
  /// From this many samples on, the estimate is past the cost of first calls.
  static constexpr unsigned settled = 4;

  [[nodiscard]] unsigned samples() const { return samples_.load(std::memory_order_relaxed); }
  [[nodiscard]] float per_unit() const { return per_unit_.load(std::memory_order_relaxed); }

  void add(Duration time, float size);
  void restore(const ModelRow& row);

  /// Allows one trial at a time, so that each profits from the one before.
  bool begin_trial() {
    return !on_trial_.load(std::memory_order_relaxed) &&
           !on_trial_.exchange(true, std::memory_order_relaxed);
  }

  /// Counts a run of about so many nanoseconds. Returns whether to time it.
  bool is_due(float expected) {
    if (samples() < settled) return begin_trial();
    // Timing a kernel on a device costs some 15 microseconds.
    constexpr float period = 10e6;
    const float work = untimed_.load(std::memory_order_relaxed) + expected;
    untimed_.store(work < period ? work : 0, std::memory_order_relaxed);
    return work >= period;
  }

 private:
  std::atomic<float> per_unit_{0};
  std::atomic<unsigned> samples_{0};
  std::atomic<float> untimed_{0};
  std::atomic<bool> on_trial_{false};
};

/// Devices of one back end and name are one kind. Kind 0 is the CPU.
using Kind = unsigned;
inline constexpr Kind cpu_kind = 0;
inline constexpr Kind most_kinds = 8;

/// One kernel at one size.
struct KernelModel {
  std::string name;
  int size_class = 0;
  std::array<Estimate, most_kinds> on;

  /// The CPU's time over the device's, for all the tasks among which this kernel is used.
  std::atomic<float> advantage{1};

  /// How many of its tasks the CPU runs side by side.
  std::atomic<float> parallel{1};

  // For the Outlook.
  struct Usage {
    std::uint64_t tasks = 0;
    double size = 0;
    bool uses_all_workers = false;
  } use;
  std::uint64_t tasks_last_time = 0;

  std::atomic<std::int64_t> unplaced{0};  ///< Submitted tasks that are not ready yet.
  std::atomic<float> since_trial{0};      ///< Nanoseconds of work.
};

// Predictions, in nanoseconds. Until it has been timed past its first call, a device is taken to
// be as fast as can be, so that it gets its chance.
inline constexpr float least_device_time = 3'000;
inline constexpr float copy_latency = 8'000;

inline float device_time(const Estimate& estimate, float size) {
  return std::max(least_device_time, estimate.samples() < 2 ? 0 : estimate.per_unit() * size);
}

inline float cpu_time(const KernelModel& model, float size) {
  const Estimate& estimate = model.on[cpu_kind];
  return size * (estimate.samples() == 0 ? 1 : estimate.per_unit());
}

inline float copy_time_per_byte(const Estimate& uploads) {
  return uploads.samples() == 0 ? 0.1F : uploads.per_unit();
}

inline float copy_time(const Estimate& uploads, float bytes, float copies = 1) {
  return copies * copy_latency + bytes * copy_time_per_byte(uploads);
}

class Models {
 public:
  /// With an empty directory, nothing is read or kept.
  explicit Models(std::string directory) : directory_(std::move(directory)) {}

  /// Reads the file, unless that is done. It comes before any other call.
  void load() {
    // With some C libraries, call_once hangs after a call that has thrown.
    if (is_loaded_.load(std::memory_order_acquire)) return;
    const std::lock_guard lock(loading_);
    if (!is_loaded_.load(std::memory_order_relaxed)) read();
    is_loaded_.store(true, std::memory_order_release);
  }

  /// A kernel without a name is told by its type, and is not kept between runs.
  KernelModel& find(std::string_view name, const TaskType& type, float size);
  KernelModel& uploads() { return *uploads_; }

  Kind kind(const std::string& backend, const std::string& device);
  /// The kind that stands for all devices in an outlook: the first that has started for automatic
  /// placement, and until then the first that the file knows.
  [[nodiscard]] Kind leading_kind() const {
    return std::max(1U, leading_kind_.load(std::memory_order_relaxed));
  }
  void propose_leading(Kind kind) {
    Kind none = cpu_kind;
    leading_kind_.compare_exchange_strong(none, kind);
  }

  /// Writes the file if there is news. No task may be left.
  void save();

 private:
  void read();
  KernelModel& find(std::string_view name, std::size_t identity, int size_class);
  Kind kind(const std::string& name);

  std::string directory_;
  std::mutex loading_;
  std::atomic<bool> is_loaded_{false};
  ModelRows stored_;
  KernelModel* uploads_ = nullptr;
  std::atomic<Kind> leading_kind_{cpu_kind};

  SpinLock lock_;
  std::vector<std::string> kinds_{"CPU"};
  std::unordered_map<std::size_t, std::unique_ptr<KernelModel>> models_;  ///< By hash.
  KernelModel overflow_;
};

}  // namespace plait::detail
