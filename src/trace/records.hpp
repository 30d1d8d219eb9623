// The binary records that threads write while the program runs. They never leave the process.
//
// A record is a run of numbers, the first of which has its kind in the low four bits and `n` above.
// An id or a time in brackets is the signed difference from the last in the same log.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>

#include "graph/task_pool.hpp"

namespace plait::detail::trace {

enum class Record : std::uint8_t {
  thread,  ///< What follows is from thread n.

  // In the log of submissions.
  name,   ///< Text, which slot n stands for from here on.
  edges,  ///< n edges of the next task, each as the distance back from it.
  task,   ///< n more edges, [id], [time], role + 4 * the slot of its name.

  // In the others.
  ran,       ///< [id], [start], duration.
  step,      ///< The same for step n of a replay.
  ended,     ///< [id], [time].
  plan,      ///< [id], then the offset and the size of its steps in the spool.
  link,      ///< [id], the id of a task that it comes after.
  message,   ///< [id], [start], duration, key, bytes. n is twice the peer, and 1 more for a send.
  activity,  ///< Of kind n: [start], duration, bytes.
  device,    ///< The name of device n.
  kernel,    ///< On device n: queue, start and duration in nanoseconds, id.
  copy,      ///< The same, with bytes for the id.
};

enum class Role : std::uint8_t {
  program,  ///< The program submitted it.
  runtime,  ///< The runtime added it.
  by_hand,  ///< The program ends it: an acquisition, or a gate.
};

/// A helper feeds a device or moves messages.
enum class ThreadKind : std::uint8_t { program, worker, io, helper };

/// How records name a thread. Workers are numbered in their runtime, others from 1 in the process.
constexpr std::uint64_t thread_code(ThreadKind kind, std::uint64_t number) {
  return number * 8 + static_cast<std::uint64_t>(kind);
}

inline constexpr std::size_t name_slots = 1024;

/// Counts from 1 in submission order, with few gaps. 0 is no task.
inline std::uint64_t id_of(TaskRef task) {
  if (task.generation() == 0) return 0;
  return (task.generation() - 1) * TaskPool::chunk_size + task.index() % TaskPool::chunk_size + 1;
}

/// What the differences in one log refer to.
struct Latest {
  std::uint64_t id = 0;
  std::uint64_t time = 0;
  std::uint64_t thread = 0;
};

/// A number below 2^61 takes 1 to 8 bytes, whose first three bits say how many. So neither side
/// branches, but both touch up to `slack` bytes behind it.
inline constexpr std::size_t slack = 8;

/// Between the processor's order of bytes and that of the records, which has the lowest first.
constexpr std::uint64_t little_endian(std::uint64_t word) {
  return std::endian::native == std::endian::little ? word : __builtin_bswap64(word);
}

struct Encoder {
  char* at;

  void put(std::uint64_t number) {
    const auto more = static_cast<unsigned>(std::bit_width(number << 3 | 1) - 1) / 8;
    const std::uint64_t word = little_endian(number << 3 | more);
    std::memcpy(at, &word, sizeof word);
    at += more + 1;
  }
  void put(Record kind, std::uint64_t n = 0) { put(n << 4 | static_cast<std::uint64_t>(kind)); }
  void put(std::string_view text) {
    put(text.size());
    at += text.copy(at, text.size());
  }
  void put_change(std::uint64_t& last, std::uint64_t value) {
    const std::uint64_t change = value - last;
    put(change << 1 ^ -(change >> 63));
    last = value;
  }
};

class Decoder {
 public:
  explicit Decoder(std::span<const char> bytes) : at_(bytes.data()), end_(at_ + bytes.size()) {}

  [[nodiscard]] bool empty() const { return at_ >= end_; }

  std::uint64_t number() {
    std::uint64_t word = 0;
    std::memcpy(&word, at_, sizeof word);
    word = little_endian(word);
    const unsigned more = word % 8;
    at_ += more + 1;
    return (word & ~std::uint64_t{0} >> (56 - 8 * more)) >> 3;
  }
  std::pair<Record, std::uint64_t> head() {
    const std::uint64_t word = number();
    return {static_cast<Record>(word % 16), word >> 4};
  }
  std::string_view text() {
    const std::size_t size = number();
    at_ += size;
    return {at_ - size, size};
  }
  std::uint64_t changed(std::uint64_t& last) {
    const std::uint64_t word = number();
    return last += word >> 1 ^ -(word & 1);
  }

 private:
  const char* at_;
  const char* end_;
};

}  // namespace plait::detail::trace
