#include <taskflow/taskflow.hpp>

#include <numeric>

#include "side.hpp"
#include "taskflow_order.hpp"

namespace bench::operations {
namespace {

class TaskflowSide final : public Side {
 public:
  explicit TaskflowSide(const Setup& setup)
      : cells_(setup.cells.data()), executor_(setup.workers), order_(setup.cells.size()) {}

  void wait() override { executor_.wait_for_all(); }

  void update(Update task) override {
    thread_local std::vector<std::uint32_t> inputs;
    inputs.resize(task.count);
    std::iota(inputs.begin(), inputs.end(), task.first);
    order_.submit(executor_, task.target, inputs, [cells = cells_, task] { task.on(cells); });
  }

  void carry(std::uint32_t cell, const LightLoad& load) override { carry_any(cell, load); }
  void carry(std::uint32_t cell, const HeavyLoad& load) override { carry_any(cell, load); }

  void spawn(Branch task) override { executor_.silent_async(task); }

  void acquire(std::uint32_t cell) override {
    const tf::AsyncTask& writer = order_.writer(cell);
    while (!writer.empty() && !writer.is_done()) std::this_thread::yield();
    stir(cells_[cell]);
  }

  /// Asynchronous tasks take no semaphore, but submission order is one of the allowed orders.
  void commute(std::uint32_t cell, std::uint32_t other) override {
    if (cell != other) throw Lacking();
    order_.submit(executor_, cell, none, [this, cell] { ++cells_[cell].value; });
  }

 private:
  static constexpr std::array<std::uint32_t, 0> none{};

  template <class AnyLoad>
  void carry_any(std::uint32_t cell, const AnyLoad& load) {
    order_.submit(executor_, cell, none, [this, cell, load] { load(cells_[cell]); });
  }

  Cell* cells_;
  tf::Executor executor_;
  TaskflowOrder order_;
};

}  // namespace

Side* start_side(const Setup& setup) { return new TaskflowSide(setup); }

}  // namespace bench::operations
