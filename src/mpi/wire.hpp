#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <plait/config.hpp>

#include "base/spin_lock.hpp"

namespace plait::detail {

/// Small enough for MPI libraries to send it at once.
struct Packet {
  static constexpr std::size_t capacity = 3968;
  std::size_t size = 0;
  alignas(8) std::array<std::byte, capacity> bytes;
};

using Run = std::span<std::byte>;

/// The ranks on this machine.
struct Neighbourhood {
  Share share;
  unsigned cpus = 1;  ///< This rank's share of them.
};

/// What Plait needs of one MPI communicator. No call waits for another rank.
class Wire {
 public:
  /// Large transfers that one rank may be receiving at once. Each has a slot, from 1 on.
  static constexpr int slots = 64;

  struct Arrival {
    int from;
    std::span<const std::byte> bytes;
  };

  /// Taken for every call to MPI, in the whole process.
  static inline SpinLock lock;

  virtual ~Wire() = default;

  /// Packets between two ranks keep their order.
  virtual std::unique_ptr<Packet> blank() = 0;
  virtual void send(int to, std::unique_ptr<Packet> packet) = 0;
  /// The bytes last until the next call.
  virtual std::optional<Arrival> receive() = 0;

  /// Moves a stream of bytes, which each side may cut into runs as it likes.
  virtual void send(int to, int slot, std::span<const Run> runs, void* token) = 0;
  virtual void receive(int from, int slot, std::span<const Run> runs, void* token) = 0;

  /// Replaces each value by the largest that any rank gives.
  virtual void maximise(std::span<std::int64_t> values, void* token) = 0;

  /// Appends the tokens of the operations that have ended. Returns whether others go on.
  virtual bool test(std::vector<void*>& ended) = 0;

  /// Collective, and the last to be called, again and again until it returns true. It discards the
  /// packets that are under way.
  virtual bool try_close() = 0;

  /// Has `hook` called if the program finalises MPI before the wire is closed. Without the lock.
  virtual void before_finalize(std::function<void()> hook) = 0;

  int rank = 0;
  int size = 1;
  Neighbourhood neighbourhood;
  bool is_funnelled = false;   ///< Only the thread that made this may call MPI.
  bool is_concurrent = false;  ///< The program may call MPI while Plait does.
};

/// Collective. Returns null in a build without MPI.
std::unique_ptr<Wire> open_world();

}  // namespace plait::detail
