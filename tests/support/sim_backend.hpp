// A back end whose devices are threads, so that device logic is tested without a GPU.
//
// Its devices have memory of their own and truly asynchronous queues. They fail the current test
// if the core breaks the contract in device/device.hpp.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <utility>

#include <plait/backend.hpp>
#include <plait/kernel.hpp>

namespace plait::sim {

const Backend& backend();

inline Place device(int index = -1) { return {.backend = &backend(), .index = index}; }

/// A second back end on the same machine, as when two APIs reach one card.
const Backend& twin_backend();

using Work = std::function<void()>;
using Sink = std::function<void(Work)>;

/// What a simulated implementation gets first.
class Context {
 public:
  Context(int device, Sink sink) : device_(device), sink_(std::move(sink)) {}

  static const Backend& backend() { return sim::backend(); }
  [[nodiscard]] int device() const { return device_; }
  /// Runs `work` later, on the queue's thread. Only there may it touch the device's memory.
  void enqueue(Work work) { sink_(std::move(work)); }

 private:
  int device_;
  Sink sink_;
};

struct TwinContext : Context {
  using Context::Context;
  static const Backend& backend() { return twin_backend(); }
};

template <class F>
constexpr DeviceImpl<Context, F> impl(F function) {
  return {std::move(function)};
}

/// Relaxed, so that counting does not order threads and hide a race from ThreadSanitizer.
class Counter {
 public:
  void add(long amount = 1) { value_.fetch_add(amount, std::memory_order_relaxed); }
  [[nodiscard]] long get() const { return value_.load(std::memory_order_relaxed); }

 private:
  std::atomic<long> value_ = 0;
};

struct Specs {
  int devices = 1;
  std::size_t memory = std::size_t{1} << 26;  ///< Of each device, in bytes.
  std::uint64_t seed = 1;                     ///< For the delays in the queues.
  bool is_cpu = false;
  std::string bus_id = {};
  std::string twin_bus_id = {};
  bool sequences = true;  ///< Whether devices capture recorded steps, as CUDA does in graphs.
};

/// The calls that can fail while the device goes on with what it has.
enum class Call : std::uint8_t {
  open,
  allocate,
  upload,
  download,
  copy,
  launch,
  record,
  wait,
  query
};
inline constexpr unsigned call_count = 9;

/// The back end has devices while one of these lives. It must outlive the runtimes that use it.
struct Machine {
  explicit Machine(const Specs& given = {});
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine();

  /// After so many more launches the devices drop their work, and asking about an event throws.
  void fail(long after_launches = 0) { fails_at = launches.get() + after_launches; }
  [[nodiscard]] bool has_failed() const {
    return launches.get() >= fails_at.load(std::memory_order_relaxed);
  }

  /// After so many more calls of one kind, the next one throws.
  void refuse(Call call, long after_calls) {
    refused = call;
    calls_until_refusal = after_calls;
  }

  Specs specs;
  Call refused = Call::open;
  std::atomic<long> calls_until_refusal = -1;
  /// From then on, some other program has taken all memory.
  std::atomic<long> allocations_left = std::numeric_limits<long>::max();
  std::atomic<long> fails_at = std::numeric_limits<long>::max();
  Counter opens;
  Counter open_devices;
  Counter uploads;
  Counter downloads;
  Counter copies;  ///< Within a device.
  Counter launches;
  Counter replays;  ///< Launches of a sequence that did not have to capture it.
  Counter live_allocations;
};

}  // namespace plait::sim
