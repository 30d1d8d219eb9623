#include <vector>

#include <plait/plait.hpp>

#include "cholesky/factorise.hpp"
#include "side.hpp"

namespace bench::operations {
namespace {

class PlaitSide final : public Side {
 public:
  explicit PlaitSide(const Setup& setup) : rt_({.cpu_workers = setup.workers}) {
    for (Cell& cell : setup.cells) cells_.push_back(rt_.data(cell).reduce_with({}, add));
  }

  void wait() override { rt_.wait(); }

  void update(Update task) override {
    const auto target = cells_[task.target].update();
    if (task.count == 0) {
      rt_.submit([task](Cell& cell) { task(cell, &cell); }, target);
      return;
    }
    inputs_.clear();
    for (std::uint32_t i = 0; i < task.count; ++i) inputs_.push_back(cells_[task.first + i].read());
    rt_.submit(task, target, inputs_);
  }

  void carry(std::uint32_t cell, const LightLoad& load) override {
    rt_.submit(load, cells_[cell].update());
  }
  void carry(std::uint32_t cell, const HeavyLoad& load) override {
    rt_.submit(load, cells_[cell].update());
  }

  void spawn(Branch task) override { rt_.submit(task); }

  void acquire(std::uint32_t cell) override { stir(*rt_.acquire(cells_[cell].update())); }

  void commute(std::uint32_t cell, std::uint32_t other) override {
    if (cell == other)
      rt_.submit(count, cells_[cell].commute());
    else
      rt_.submit(count, cells_[cell].commute(), cells_[other].commute());
  }

  void reduce(std::uint32_t cell, std::size_t tasks) override {
    for (std::size_t i = 0; i < tasks; ++i) rt_.submit(count, cells_[cell].reduce());
  }

  void scratch(std::uint32_t cell) override {
    rt_.submit([](Cell& target, Cell& room) { stir(target, room.value = 1); },
               cells_[cell].update(), room_.scratch());
  }

  void temporary(std::uint32_t cell) override {
    const auto passing = rt_.variable<Cell>();
    rt_.submit([](Cell& out) { out.value = 1; }, passing.write());
    rt_.submit([](Cell& target, const Cell& in) { stir(target, in.value); }, cells_[cell].update(),
               passing.read());
  }

  void enrol(std::span<Cell> fresh, std::size_t used) override {
    for (Cell& cell : fresh) {
      enrolled_.push_back(rt_.data(cell));
      if (enrolled_.size() <= used) rt_.submit([](Cell& c) { stir(c); }, enrolled_.back().update());
    }
    enrolled_.clear();
  }

  void partition(std::span<Cell> fresh, std::size_t times) override {
    const auto stir_first = [](std::span<Cell> some) { stir(some[0]); };
    const auto whole = rt_.data(fresh);
    for (std::size_t time = 0; time < times; ++time) {
      for (const auto& part : whole.split(fresh.size())) rt_.submit(stir_first, part.update());
      rt_.submit(stir_first, whole.update());
    }
  }

  void factorise(Tile matrix, std::size_t tile, const TileKernels& /*kernels*/) override {
    cholesky::factorise(rt_, rt_.data(matrix).tile(tile, tile), {});
  }

 private:
  static constexpr auto add = [](const Cell& a, const Cell& b) { return Cell{a.value + b.value}; };
  static constexpr auto count = [](auto&... cells) { (++cells.value, ...); };

  plait::Runtime rt_;
  plait::Data<Cell> room_ = rt_.variable<Cell>();
  std::vector<plait::Data<Cell>> cells_;
  std::vector<plait::Data<Cell>> enrolled_;
  std::vector<plait::Access<Cell, false>> inputs_;
};

}  // namespace

Side* start_plait(const Setup& setup) { return new PlaitSide(setup); }

}  // namespace bench::operations
