// The one hook through which the core tells a trace what happens. While there is no trace the
// pointer to it is null, and each place costs one test. No call throws.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/hardware.hpp"
#include "graph/task_node.hpp"

namespace plait::detail {

class Timeline;

/// The processor's cycle counter, which is read in half the time of the clock.
using Ticks = std::uint64_t;

inline Ticks ticks() {
#if defined(__x86_64__)
  return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
  Ticks count = 0;
  asm volatile("mrs %0, cntvct_el0" : "=r"(count));
  return count;
#else
  return static_cast<Ticks>(Clock::now().time_since_epoch().count());
#endif
}

/// Times work on one device. Every call needs the lock of Coherence. Destruction waits for the
/// work that is being timed.
class DeviceTracer {
 public:
  virtual ~DeviceTracer() = default;

  /// One of the two ends follows, once the work is enqueued.
  virtual void begin(unsigned queue) = 0;
  virtual void end_kernel(unsigned queue, TaskRef task) = 0;
  virtual void end_copy(unsigned queue, std::size_t bytes) = 0;
  virtual void poll() = 0;
};

class Tracer {
 public:
  enum class Activity : std::uint8_t { wait, wait_for_room, wait_for_ranks, spill };

  struct Message {
    std::uint64_t key;  ///< The same at both ends.
    std::size_t bytes;
    int peer;
    bool sends;
    Ticks start;  ///< When its bytes began to move, or 0 if they came at once.
  };

  /// One step of a recording.
  struct Step {
    std::string_view name;                  ///< Empty for a step that only joins others.
    std::size_t whole;                      ///< The step itself, or the first slice of its task.
    std::span<const std::uint32_t> before;  ///< Earlier steps.
  };
  /// Where the trace keeps a recording's steps. The size is never 0.
  struct KeptSteps {
    std::uint64_t offset = 0;
    std::size_t size = 0;
  };

  /// Null if `path` is empty. Throws if the file cannot be written.
  static std::unique_ptr<Tracer> open(const std::string& path, unsigned workers);
  virtual ~Tracer() = default;

  /// Writes the trace, or says on standard error why it cannot. Later calls record nothing.
  virtual void close() noexcept = 0;

  /// The calling thread is this CPU worker from now on.
  virtual void adopt_worker(unsigned worker) = 0;

  /// Under the submit lock. `edges` has those to finished tasks too.
  virtual void submitted(const TaskNode& task, TaskRef ref, std::span<const TaskRef> edges) = 0;
  /// An order that a layer above the core has kept.
  virtual void depends(TaskRef task, TaskRef before) = 0;

  // What has a `start` ends now, on the calling thread.

  /// The task's kernel, or a slice of it.
  virtual void ran(TaskRef task, Ticks start) = 0;
  /// Gives a time to a task that may have run nothing.
  virtual void ended(TaskRef task) = 0;
  virtual KeptSteps keep(std::span<const Step> steps) = 0;
  /// The task runs these steps on the CPU.
  virtual void replays(TaskRef task, KeptSteps steps) = 0;
  virtual void stepped(TaskRef task, std::uint32_t step, Ticks start) = 0;
  virtual void exchanged(TaskRef task, const Message& message) = 0;
  virtual void spent(Activity activity, Ticks start, std::size_t bytes) = 0;

  virtual std::unique_ptr<DeviceTracer> watch(Timeline& device, const std::string& name) = 0;

  /// The trace's clock, which is the system's until `join` moves it.
  [[nodiscard]] virtual Duration now() const = 0;
  /// Names the runtime after its rank in its largest communicator, and moves its clock, for what
  /// has been recorded too.
  virtual void join(int rank, int ranks, Duration shift) = 0;
};

/// Traces its own lifetime as a run of the task's kernel.
class TracedRun {
 public:
  TracedRun(Tracer* tracer, const TaskNode& task) : tracer_(tracer), task_(task) {
    if (tracer_ != nullptr) [[unlikely]]
      start_ = ticks();
  }
  TracedRun(const TracedRun&) = delete;
  TracedRun& operator=(const TracedRun&) = delete;
  ~TracedRun() {
    if (tracer_ != nullptr) [[unlikely]]
      tracer_->ran(task_.ref(), start_);
  }

 private:
  Tracer* tracer_;
  const TaskNode& task_;
  Ticks start_ = 0;
};

/// The same for what a thread does besides tasks.
class TracedActivity {
 public:
  TracedActivity(Tracer* tracer, Tracer::Activity activity, std::size_t bytes = 0)
      : tracer_(tracer),
        activity_(activity),
        bytes_(bytes),
        start_(tracer != nullptr ? ticks() : 0) {}
  TracedActivity(const TracedActivity&) = delete;
  TracedActivity& operator=(const TracedActivity&) = delete;
  ~TracedActivity() {
    if (tracer_ != nullptr) tracer_->spent(activity_, start_, bytes_);
  }

 private:
  Tracer* tracer_;
  Tracer::Activity activity_;
  std::size_t bytes_;
  Ticks start_;
};

}  // namespace plait::detail
