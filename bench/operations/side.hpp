// What bench-operations asks of a runtime. Each operation is written once, in these terms.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <thread>
#include <vector>

#include "work.hpp"

namespace bench::operations {

using Tile = plait::MatrixView<double>;
using ConstTile = plait::MatrixView<const double>;

/// The Cholesky example's.
struct TileKernels {
  void (*potrf)(Tile, int&);
  void (*trsm)(ConstTile, Tile);
  void (*syrk)(ConstTile, Tile);
  void (*gemm)(ConstTile, ConstTile, Tile);
};

struct Setup {
  std::span<Cell> cells;  ///< Registered for as long as the side lives, and named by index.
  unsigned workers = 0;
};

/// A task that updates one cell, and reads `count` others from `first` on.
struct Update {
  std::uint32_t target = 0;
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  std::uint32_t rounds = 0;  ///< Of busy work, which stays out of the result.

  template <class Inputs>
  void operator()(Cell& cell, const Inputs& inputs) const {
    std::uint64_t sum = 1;
    for (std::uint32_t i = 0; i < count; ++i) sum += inputs[i].value;
    [[maybe_unused]] const volatile std::uint64_t kept = rounds == 0 ? 0 : busy_work(sum, rounds);
    cell.value = mix(cell.value, sum);
  }
  void on(Cell* cells) const { (*this)(cells[target], cells + first); }
};

inline void stir(Cell& cell, std::uint64_t with = 1) { cell.value = mix(cell.value, with); }

/// A task's large argument.
template <std::size_t Bytes>
struct Load {
  std::array<std::uint64_t, Bytes / 8> words{};
  void operator()(Cell& cell) const { stir(cell, words.front() + words.back()); }
};
using LightLoad = Load<256>;
using HeavyLoad = Load<16384>;

class Side;

/// A step of a recursion. It spawns two more, or at depth 0 works and counts.
struct Branch {
  Side* side;
  std::atomic<std::size_t>* leaves;
  std::uint32_t depth;
  std::uint32_t rounds;

  void operator()() const;
};

/// Thrown by a side that does not have an operation.
struct Lacking {};

/// A started runtime. Only `wait`, `acquire`, `enrol` and `factorise` have to block.
class Side {
 public:
  Side() = default;
  Side(const Side&) = delete;
  Side& operator=(const Side&) = delete;
  virtual ~Side() = default;

  /// All other calls are made inside `body`.
  virtual void enter(const std::function<void()>& body) { body(); }
  /// Calls `body(i)` on each of `count` threads, which may all `update`.
  virtual void together(std::uint32_t count, const std::function<void(std::uint32_t)>& body) {
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (std::uint32_t i = 0; i < count; ++i) threads.emplace_back(body, i);
  }
  virtual void wait() {}

  virtual void update(Update /*task*/) { throw Lacking(); }
  virtual void carry(std::uint32_t /*cell*/, const LightLoad& /*load*/) { throw Lacking(); }
  virtual void carry(std::uint32_t /*cell*/, const HeavyLoad& /*load*/) { throw Lacking(); }
  /// Tasks call this too.
  virtual void spawn(Branch /*task*/) { throw Lacking(); }
  virtual void spawn_and_wait(Branch root) { spawn(root), wait(); }
  /// The caller stirs the cell, after the tasks on it.
  virtual void acquire(std::uint32_t /*cell*/) { throw Lacking(); }
  /// A task adds 1 to a cell, or to two, in any order with others of its kind.
  virtual void commute(std::uint32_t /*cell*/, std::uint32_t /*or_same*/) { throw Lacking(); }
  /// Each of so many tasks adds 1 to a private copy of the cell.
  virtual void reduce(std::uint32_t /*cell*/, std::size_t /*tasks*/) { throw Lacking(); }
  /// A task stirs the cell by way of scratch memory.
  virtual void scratch(std::uint32_t /*cell*/) { throw Lacking(); }
  /// So many tasks add 1 to the cell, without StarPU's sequential consistency.
  virtual void out_of_turn(std::uint32_t /*cell*/, std::size_t /*tasks*/) { throw Lacking(); }
  /// One task writes a new handle without a home, a second stirs the cell with it, and it goes.
  virtual void temporary(std::uint32_t /*cell*/) { throw Lacking(); }
  /// Registers each cell, has tasks stir the first `used` of them, and drops them all.
  virtual void enrol(std::span<Cell> /*fresh*/, std::size_t /*used*/) { throw Lacking(); }
  /// Registers a vector, and so many times stirs each cell as a part, then the first as the whole.
  virtual void partition(std::span<Cell> /*fresh*/, std::size_t /*times*/) { throw Lacking(); }
  virtual void factorise(Tile /*matrix*/, std::size_t /*tile*/, const TileKernels& /*kernels*/) {
    throw Lacking();
  }
};

inline void Branch::operator()() const {
  if (depth != 0) {
    for (int i = 0; i < 2; ++i) side->spawn({side, leaves, depth - 1, rounds});
    return;
  }
  [[maybe_unused]] const volatile std::uint64_t kept = busy_work(1, rounds);
  leaves->fetch_add(1, std::memory_order_relaxed);
}

using Start = Side*(const Setup& setup);

Start start_plait, start_serial, start_lapack;
/// The entry point of each peer's module.
extern "C" Start start_side;

}  // namespace bench::operations
