#include "runner.hpp"

namespace bench {
namespace {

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
    for (const Step& step : steps) submit(&step, setup_.cells.data(), setup_.rounds);
  }

 private:
  Setup setup_;
};

}  // namespace

std::unique_ptr<Runner> start_openmp(const Setup& setup) {
  return std::make_unique<OpenMpRunner>(setup);
}

}  // namespace bench
