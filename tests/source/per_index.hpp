#pragma once

#include <cstdint>

#include <plait/cuda.hpp>
#include <plait/range.hpp>

namespace plait::test {

/// Adds 1, 10 or 100 times the amount, by rank. In three dimensions, a layer has ten columns.
template <std::size_t Rank>
void add_per_index(cuda::Context& context, const Range<Rank>& range, MatrixView<std::uint64_t> a,
                   const std::uint64_t* amount);

}  // namespace plait::test
