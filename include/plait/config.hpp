#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include <plait/policy.hpp>

namespace plait {

/// Says that `count` processes use one machine, and which of them this is.
struct Share {
  unsigned index = 0;
  unsigned count = 1;
};

// These macros change the layout of containers and strings. With the tag, a program that differs
// from the library in them fails to link, where it would corrupt memory.
#if defined(_GLIBCXX_DEBUG)
struct [[gnu::abi_tag("needs_Plait_built_with_GLIBCXX_DEBUG")]] Config;
#elif defined(_GLIBCXX_USE_CXX11_ABI) && !_GLIBCXX_USE_CXX11_ABI
struct [[gnu::abi_tag("needs_Plait_built_with_GLIBCXX_USE_CXX11_ABI_0")]] Config;
#endif

/// Settings of one runtime. A value given here wins over the environment.
struct Config {
  /// CPU worker threads. 0: PLAIT_CPU_WORKERS, else one per CPU that the affinity mask and the
  /// container's quota allow.
  unsigned cpu_workers = 0;

  /// Devices to use of each back end, at most. Negative: PLAIT_MAX_DEVICES, else all.
  int max_devices = -1;

  /// Bytes of data to keep on each device, at most. 0: nine tenths of its free memory.
  std::size_t device_memory = 0;

  /// About this many unfinished tasks make `submit` wait for the workers.
  std::size_t max_pending = 32768;

  /// Bytes of the runtime's own data to keep in main memory, about. The rest goes to
  /// `spill_directory`. 0: no limit, and nothing spills.
  std::size_t host_memory = 0;
  std::string spill_directory = {};

  /// Where kernel timings are kept between runs. Empty: nowhere. Default: PLAIT_MODEL_DIR, else
  /// `plait` in the user's cache directory.
  std::optional<std::string> model_directory = {};

  /// Places the tasks that can run in several places. Default: by predicted finish time.
  Policy policy = {};

  /// The GPUs are dealt out among these processes, and each numbers its own from 0. Where there
  /// are too few, processes divide a GPU's memory. `mpi::Runtime` sets this by itself.
  std::optional<Share> device_share = {};

  /// Where to write a trace of the run. Empty: nowhere. Default: PLAIT_TRACE.
  std::optional<std::string> trace_file = {};

  /// Fails tasks that touch data in ways that they have not declared. 0: off. 1: of a line with
  /// very many tasks, only some are examined in full. 2: all are. Default: PLAIT_CHECK, else 0.
  std::optional<int> check = {};

  /// Runs one task at a time, in an order that follows from this number. Default: PLAIT_SEED.
  std::optional<std::uint64_t> seed = {};

  /// If no task ends for this long, standard error gets a report of who waits for what. Zero:
  /// never. Default: PLAIT_WATCHDOG, else only if the program is blocked and nothing is running.
  std::optional<std::chrono::nanoseconds> watchdog = {};
  /// Whether the process then aborts. Default: PLAIT_WATCHDOG_ABORT, else no.
  std::optional<bool> watchdog_aborts = {};
};

}  // namespace plait
