// The sides without tasks.
#include <cblas.h>

#include "side.hpp"

namespace bench::operations {
namespace {

/// Gives the right result, against which all others are checked.
class SerialSide final : public Side {
 public:
  explicit SerialSide(const Setup& setup) : cells_(setup.cells.data()) {}

  void update(Update task) override {
    task.rounds = 0;
    task.on(cells_);
  }
  void carry(std::uint32_t cell, const LightLoad& load) override { load(cells_[cell]); }
  void carry(std::uint32_t cell, const HeavyLoad& load) override { load(cells_[cell]); }
  void spawn(Branch task) override { task.rounds = 0, task(); }
  void acquire(std::uint32_t cell) override { stir(cells_[cell]); }
  void commute(std::uint32_t cell, std::uint32_t other) override {
    ++cells_[cell].value;
    if (other != cell) ++cells_[other].value;
  }
  void reduce(std::uint32_t cell, std::size_t tasks) override { cells_[cell].value += tasks; }
  void scratch(std::uint32_t cell) override { stir(cells_[cell]); }
  void out_of_turn(std::uint32_t cell, std::size_t tasks) override { reduce(cell, tasks); }
  void temporary(std::uint32_t cell) override { stir(cells_[cell]); }
  void enrol(std::span<Cell> fresh, std::size_t used) override {
    for (Cell& cell : fresh.first(used)) stir(cell);
  }
  void partition(std::span<Cell> fresh, std::size_t times) override {
    for (std::size_t time = 0; time < times; ++time) {
      enrol(fresh, fresh.size());
      stir(fresh[0]);
    }
  }

 private:
  Cell* cells_;
};

class LapackSide final : public Side {
 public:
  explicit LapackSide(const Setup& setup) : threads_(static_cast<int>(setup.workers)) {}

  void factorise(Tile matrix, std::size_t /*tile*/, const TileKernels& kernels) override {
    openblas_set_num_threads(threads_);
    int info = 0;
    kernels.potrf(matrix, info);
  }

 private:
  int threads_;
};

}  // namespace

Side* start_serial(const Setup& setup) { return new SerialSide(setup); }
Side* start_lapack(const Setup& setup) { return new LapackSide(setup); }

}  // namespace bench::operations
