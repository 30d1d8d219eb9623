// Runs a device function for each index of a Range, as one grid. This header is for nvcc.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include <plait/cuda.hpp>
#include <plait/range.hpp>

namespace plait::detail {

/// Neighbouring threads get neighbouring indices of dimension 0, whatever the range's shape.
template <std::size_t Rank, class Fn, class... Args>
__global__ void for_each_on_grid(Range<Rank> range, Fn function, Args... args) {
  const std::size_t step = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t k = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; k < range.size();
       k += step) {
    if constexpr (Rank == 1) {
      function(range.begin[0] + k, args...);
    } else {
      const std::size_t i = range.begin[0] + k % range.extent(0);
      const std::size_t outer = k / range.extent(0);
      if constexpr (Rank == 2)
        function(i, range.begin[1] + outer, args...);
      else
        function(i, range.begin[1] + outer % range.extent(1),
                 range.begin[2] + outer / range.extent(1), args...);
    }
  }
}

}  // namespace plait::detail

namespace plait::cuda {

/// Enqueues `function(indices..., args...)` for each index of the range.
template <std::size_t Rank, class Fn, class... Args>
void for_each(Context& context, const Range<Rank>& range, const Fn& function, const Args&... args) {
  constexpr unsigned block = 256;
  constexpr std::size_t most_blocks = 0x7fffffff;
  if (range.size() == 0) return;
  const auto blocks = static_cast<unsigned>(std::min((range.size() - 1) / block + 1, most_blocks));
  detail::for_each_on_grid<<<blocks, block, 0, context.stream()>>>(range, function, args...);
}

template <class Fn>
struct PerIndex {
  template <std::size_t Rank, class... Args>
  void operator()(Context& context, const Range<Rank>& range, const Args&... args) const {
    cuda::for_each(context, range, function, args...);
  }

  Fn function;
};

/// Makes a `__device__` functor the CUDA implementation of a task with a leading Range. It takes
/// one index per dimension, then the task's other arguments; a variable comes as a pointer.
template <class Fn>
constexpr DeviceImpl<Context, PerIndex<Fn>> per_index(Fn function) {
  return {{std::move(function)}};
}

}  // namespace plait::cuda
