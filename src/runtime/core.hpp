#pragma once

#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>

#include <plait/runtime.hpp>

#include "check/checker.hpp"
#include "data/spill.hpp"
#include "runtime/distributor.hpp"
#include "runtime/express.hpp"
#include "runtime/registry.hpp"
#include "runtime/seals.hpp"
#include "runtime/throttle.hpp"
#include "runtime/waits.hpp"
#include "runtime/watchdog.hpp"
#include "sched/executor.hpp"

namespace plait::detail {

/// A number that no other runtime or recording has.
std::uint32_t next_id();

/// Another handle to a node that has one.
Handle share(Node& node);

/// Its address tells apart the copies of the library that a process has loaded.
extern const char this_copy;

/// What a Runtime is. Handles share it, so that one which outlives the runtime finds it closed.
class Core : public std::enable_shared_from_this<Core> {
 public:
  explicit Core(const Config& complete_config);

  /// Waits for everything, then ends the threads.
  void close() noexcept;

  /// Whether this is a child of the process that has the threads.
  [[nodiscard]] bool is_forked() const { return getpid() != process_; }
  /// For a call that is about to wait for them.
  void require_threads(const char* call) const;
  /// Whether the threads cannot be waited for: after a fork, or in a task that calls `exit`.
  [[nodiscard]] bool is_stranded() const {
    return is_forked() || (executor.is_own_thread() && Thread::caller_is_ending());
  }

  /// Another copy has its own thread-local state and task types, so it would hang or miscount.
  [[nodiscard]] bool is_of_this_copy() const { return copy_ == &this_copy; }
  void require_this_copy() const;

  const Config config;
  const std::uint32_t id;
  const std::unique_ptr<Tracer> tracer;
  std::unique_ptr<Distributor> distributor;  ///< Set before the first handle, if at all.

  alignas(apart) SubmitLock submit_lock;
  std::uint32_t submissions = 0;
  std::uint64_t stamp = 0;
  std::atomic<bool> closed{false};
  std::mutex closing;  ///< Held from before `closed` is set until no device refers to a node.
  /// Threads that are recording, and one if tasks are inspected.
  std::atomic<unsigned> recorders{0};
  Registry registry;
  Unsettled unsettled;

  const std::unique_ptr<Spill> spill;
  Executor executor;
  alignas(apart) Express express{executor, submissions};
  Waits waits{*this};
  Throttle throttle{*this};
  std::unique_ptr<Checker> checker;
  std::unique_ptr<Seals> seals;  ///< Set along with the checker.
  Watchdog watchdog{*this};

 private:
  const pid_t process_ = getpid();
  const char* const copy_ = &this_copy;
  std::shared_ptr<Core> kept_;  ///< Itself, once it has been left stranded.
};

}  // namespace plait::detail
