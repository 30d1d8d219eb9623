#include <omp.h>

#include "side.hpp"

namespace bench::operations {
namespace {

/// In libgomp, a submission costs more the more accesses are pending, so this bounds them.
void count_accesses(std::uint32_t accesses) {
  thread_local std::uint32_t pending = 0;
  if ((pending += accesses) < 1024) return;
  pending = 0;
#pragma omp taskwait
}

// clang-format off
class OpenMpSide final : public Side {
 public:
  explicit OpenMpSide(const Setup& setup) : cells_(setup.cells.data()), threads_(setup.workers) {}
  ~OpenMpSide() override { omp_pause_resource_all(omp_pause_hard); }

  void enter(const std::function<void()>& body) override {
#pragma omp parallel num_threads(threads_)
#pragma omp single
    try {
      body();
    } catch (const Lacking&) {
      lacks_ = true;
    }
    if (lacks_) throw Lacking();
  }

  void together(std::uint32_t count, const std::function<void(std::uint32_t)>& body) override {
    for (std::uint32_t i = 0; i < count; ++i)
#pragma omp task shared(body)
    {
      body(i);
      wait();
    }
    wait();
  }

  void wait() override {
#pragma omp taskwait
  }

  void update(Update task) override {
#pragma omp task depend(inout : cells_[task.target]) \
    depend(iterator(unsigned i = 0 : task.count), in : cells_[task.first + i])
    task.on(cells_);
    count_accesses(task.count + 1);
  }

  void carry(std::uint32_t cell, const LightLoad& load) override { carry_any(cell, load); }
  void carry(std::uint32_t cell, const HeavyLoad& load) override { carry_any(cell, load); }

  void spawn(Branch task) override {
#pragma omp task
    task();
  }
  void spawn_and_wait(Branch root) override {
#pragma omp taskgroup
    spawn(root);
  }

  void acquire(std::uint32_t cell) override {
#pragma omp taskwait depend(inout : cells_[cell])
    stir(cells_[cell]);
  }

  void commute(std::uint32_t cell, std::uint32_t other) override {
#pragma omp task depend(mutexinoutset : cells_[cell], cells_[other])
    {
      ++cells_[cell].value;
      if (other != cell) ++cells_[other].value;
    }
    count_accesses(1);
  }

  void reduce(std::uint32_t cell, std::size_t tasks) override {
    std::uint64_t sum = 0;
#pragma omp taskgroup task_reduction(+ : sum)
    for (std::size_t i = 0; i < tasks; ++i)
#pragma omp task in_reduction(+ : sum)
      ++sum;
#pragma omp task depend(inout : cells_[cell])
    cells_[cell].value += sum;
  }

 private:
  template <class AnyLoad>
  void carry_any(std::uint32_t cell, const AnyLoad& load) {
#pragma omp task depend(inout : cells_[cell]) firstprivate(load)
    load(cells_[cell]);
    count_accesses(1);
  }

  Cell* cells_;
  unsigned threads_;
  bool lacks_ = false;
};
// clang-format on

}  // namespace

Side* start_side(const Setup& setup) { return new OpenMpSide(setup); }

}  // namespace bench::operations
