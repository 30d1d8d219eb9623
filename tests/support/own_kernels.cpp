#include "support/own_kernels.hpp"

#include <stdexcept>

namespace plait::test {

Task submit_over_range(Testbed& bed, const TaskOptions& options, const Job& job, Range<2> box,
                       const Matrix<Word>& matrix, Mode mode) {
  const auto describe = [job, mode](const Range<2>& part, MatrixView<Word> all) {
    if (job.throws) throw std::runtime_error("told to throw");
    Operation operation{
        .recipe = {.constant = job.recipe.constant, .idle_rounds = job.recipe.idle_rounds / 16}};
    operation.add({&all(part.begin[0], part.begin[1]), part.extent(0), part.extent(1), all.ld},
                  mode);
    return operation;
  };
  const auto at_index = [describe](std::size_t i, std::size_t j, MatrixView<Word> all) {
    describe({{i, j}, {i + 1, j + 1}}, all)();
  };
  return submit_own(bed, options, at_index, describe, box, matrix.access(mode));
}

}  // namespace plait::test
