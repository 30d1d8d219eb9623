// A model checker. It runs a few threads in every order, and lets each load see every value that
// the memory model allows.
//
// A location keeps all of its stores. A thread has a view: for each location, the oldest store that
// it may still read. A release attaches the view to a store, an acquire adopts it, and sequentially
// consistent operations share one more view. Two things that C++ allows are left out: a load that
// sees a store which is yet to run, and a store that takes effect before one that ran earlier.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>

namespace plait::model {

using Value = std::uint64_t;
using Location = unsigned;

struct Rules {
  /// How often a thread that could go on may be interrupted in one run.
  int preemptions = std::numeric_limits<int>::max();
  /// Two faults to plant, which show that a scenario depends on what it claims to check.
  bool drops_fences = false;
  bool drops_releases = false;
};

struct Verdict {
  std::uint64_t states = 0;
  std::string fault;  ///< Empty, or what went wrong and the steps that led there.
};

/// Calls `set_up` for each run. It must build the same objects at the same addresses each time, and
/// starts the threads. A run is right if they all return, or if one calls `succeed`. Threads are
/// dropped without unwinding, so their stacks must own nothing.
Verdict explore(const Rules& rules, const std::function<void()>& set_up);

void spawn(std::function<void()> thread);
void succeed();
void require(bool holds, const char* otherwise);

/// Threads are numbered from 0, in the order of `spawn`.
int thread_number();
/// Counts this thread's calls.
Value tick();

Location create(Value initial);
/// For memory that is not an atomic object. It starts as 0.
Location locate(const void* address);

// Each call from here on is a step, before which other threads may run.

Value load(Location location, std::memory_order order);
void store(Location location, Value value, std::memory_order order);
/// Returns the old value. If `change` returns nothing, this is a load.
Value update(Location location, const std::function<std::optional<Value>(Value)>& change,
             std::memory_order order);
void fence();

/// Blocks until the latest value fits. That orders nothing, as with a futex.
void await(Location location, const std::function<bool(Value)>& fits);

/// Plain memory is free of races only under these.
void lock(Location mutex);
void unlock(Location mutex);

}  // namespace plait::model
