#include "source/per_index.hpp"

#include <plait/cuda_range.cuh>

namespace plait::test {
namespace {

using Word = std::uint64_t;

struct AddAmount {
  __device__ void operator()(std::size_t i, MatrixView<Word> a, const Word* amount) const {
    a.data[i] += *amount;
  }
  __device__ void operator()(std::size_t i, std::size_t j, MatrixView<Word> a,
                             const Word* amount) const {
    a(i, j) += 10 * *amount;
  }
  __device__ void operator()(std::size_t i, std::size_t j, std::size_t k, MatrixView<Word> a,
                             const Word* amount) const {
    a(i, j + 10 * k) += 100 * *amount;
  }
};

}  // namespace

template <std::size_t Rank>
void add_per_index(cuda::Context& context, const Range<Rank>& range, MatrixView<Word> a,
                   const Word* amount) {
  cuda::per_index(AddAmount()).function(context, range, a, amount);
}

template void add_per_index(cuda::Context&, const Range<1>&, MatrixView<Word>, const Word*);
template void add_per_index(cuda::Context&, const Range<2>&, MatrixView<Word>, const Word*);
template void add_per_index(cuda::Context&, const Range<3>&, MatrixView<Word>, const Word*);

}  // namespace plait::test
