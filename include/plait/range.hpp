// Index ranges for data-parallel tasks.
#pragma once

#include <cstddef>
#include <cstdint>

#include <plait/error.hpp>
#include <plait/matrix_view.hpp>

namespace plait {

/// A box of indices: dimension d runs from `begin[d]` up to `end[d]`. Dimension 0 is the
/// innermost loop, as it is the contiguous one in memory.
///
/// Right after the kernel, it makes the task data-parallel. A CPU kernel then takes one
/// index per dimension in its place, or a Range to loop over by itself, and is called from many
/// workers at once. A device kernel gets the whole range.
template <std::size_t Rank>
struct Range {
  static_assert(Rank >= 1 && Rank <= 3, "plait: a range has one, two or three dimensions");

  std::size_t begin[Rank];
  std::size_t end[Rank];

  [[nodiscard]] PLAIT_HOST_DEVICE std::size_t extent(std::size_t d) const {
    return end[d] > begin[d] ? end[d] - begin[d] : 0;
  }
  [[nodiscard]] PLAIT_HOST_DEVICE std::size_t size() const {
    std::size_t count = 1;
    for (std::size_t d = 0; d < Rank; ++d) count *= extent(d);
    return count;
  }
};

/// The indices from zero up to the given extents.
template <class... Extents>
Range<sizeof...(Extents)> range(Extents... extents) {
  return {{}, {static_cast<std::size_t>(extents)...}};
}

namespace detail {

/// Refuses a range that cannot be counted, as a negative extent gives.
template <std::size_t Rank>
void check_size(const Range<Rank>& range) {
  std::size_t count = 1;
  for (std::size_t d = 0; d < Rank; ++d) {
    const std::size_t extent = range.extent(d);
    if (extent != 0 && count > PTRDIFF_MAX / extent)
      throw Error("the range has more than 2^63 indices; is an extent negative?");
    count *= extent;
  }
}

/// Visits boxes that together are the indices `first` to `last` of `box`, in loop order.
template <std::size_t Dim, std::size_t Rank, class Visit>
void for_each_box(const Range<Rank>& box, std::size_t first, std::size_t last, const Visit& visit) {
  std::size_t layer = 1;
  for (std::size_t d = 0; d != Dim; ++d) layer *= box.extent(d);
  while (first < last) {
    const std::size_t within = first % layer;
    const std::size_t whole = within == 0 ? (last - first) / layer : 0;
    Range<Rank> piece = box;
    piece.begin[Dim] = box.begin[Dim] + first / layer;
    piece.end[Dim] = piece.begin[Dim] + (whole == 0 ? 1 : whole);
    if (whole != 0) {
      visit(piece);
      first += whole * layer;
    } else if constexpr (Dim > 0) {
      const std::size_t count = last - first < layer - within ? last - first : layer - within;
      for_each_box<Dim - 1>(piece, within, within + count, visit);
      first += count;
    }
  }
}

/// Calls `function(indices..., args...)` for each index of the box.
template <std::size_t Dim, std::size_t Rank, class Call, class... Outer>
void for_each_index(const Range<Rank> box, const Call& call, Outer... outer) {
  for (std::size_t i = box.begin[Dim]; i < box.end[Dim]; ++i) {
    if constexpr (Dim == 0)
      call(i, outer...);
    else
      for_each_index<Dim - 1>(box, call, i, outer...);
  }
}

}  // namespace detail
}  // namespace plait
