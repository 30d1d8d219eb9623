#include "runner.hpp"

namespace bench {
namespace {

/// Tasks between two waits. In libgomp, a submission costs more the more tasks are pending on its
/// cells, so without a bound the stencil takes 100 microseconds per task once the workers lag.
constexpr std::uint32_t window = 1024;

void submit(const Step* step, Cell* cells, std::uint32_t rounds) {
  // clang-format off
#pragma omp task depend(inout : cells[step->target]) \
    depend(iterator(unsigned i = 0 : step->input_count), in : cells[step->inputs[i]])
  // clang-format on
  execute(*step, cells, rounds);
}

class OpenMpRunner final : public Runner {
 public:
  explicit OpenMpRunner(const Setup& setup) : setup_(setup) {}

  void run(std::span<const Step> steps) override {
#pragma omp parallel num_threads(setup_.workers)
#pragma omp single
    for (const Step& step : steps) {
      submit(&step, setup_.cells.data(), setup_.rounds);
      if ((step.id + 1) % window == 0) {
#pragma omp taskwait
      }
    }
  }

 private:
  Setup setup_;
};

}  // namespace

std::unique_ptr<Runner> start_openmp(const Setup& setup) {
  return std::make_unique<OpenMpRunner>(setup);
}

}  // namespace bench
