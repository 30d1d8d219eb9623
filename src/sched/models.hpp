// What kernels and copies have been seen to take.
#pragma once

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

  /// Counts a run. Returns whether to time it.
  bool is_due() { return samples() < settled ? begin_trial() : runs_++ % 128 == 127; }

 private:
  std::atomic<float> per_unit_{0};
  std::atomic<unsigned> samples_{0};
  std::atomic<unsigned> runs_{0};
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

  /// Tasks that could run side by side where this kernel was used: so far since the last wait,
  /// and in the end before that.
  std::atomic<float> width{1};
  std::atomic<float> earlier_width{1};
  std::uint64_t phase = 0;  ///< Submitting side.

  std::atomic<std::int64_t> unplaced{0};  ///< Submitted tasks that are not ready yet.
  std::atomic<float> since_trial{0};      ///< Nanoseconds of work.
};

class Models {
 public:
  /// With an empty directory, nothing is read or kept.
  explicit Models(std::string directory) : directory_(std::move(directory)) {}

  /// Reads the file, unless that is done. It comes before any other call.
  void load() {
    std::call_once(loaded_, [this] { read(); });
  }

  /// A kernel without a name is told by its type, and is not kept between runs.
  KernelModel& find(std::string_view name, const TaskType& type, float size);
  KernelModel& uploads() { return *uploads_; }

  Kind kind(const std::string& backend, const std::string& device);
  /// A bit for each kind of this back end that the file knows.
  unsigned kinds_of(const std::string& backend);

  /// Writes the file if there is news. No task may be left.
  void save();

 private:
  void read();
  KernelModel& find(std::string_view name, std::size_t identity, int size_class);
  Kind kind(const std::string& name);

  std::string directory_;
  std::once_flag loaded_;
  ModelRows stored_;
  KernelModel* uploads_ = nullptr;

  SpinLock lock_;
  std::vector<std::string> kinds_{"CPU"};
  std::unordered_map<std::size_t, std::unique_ptr<KernelModel>> models_;  ///< By hash.
  KernelModel overflow_;
};

}  // namespace plait::detail
