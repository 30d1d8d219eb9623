// Strided arrays of several dimensions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include <plait/data.hpp>

namespace plait {

/// Element (i, j, k) is `data[i + j * stride(1) + k * stride(2)]`: the first index is contiguous.
/// Strides can differ between devices.
template <class T, std::size_t Rank>
struct ArrayView {
  static_assert(Rank >= 1 && Rank <= 6, "plait: an array has one to six dimensions");
  using Indices = std::size_t[Rank];

  T* data = nullptr;
  Indices extents = {};
  /// Of dimensions 1 and up. Leaving out the first makes room for a sixth dimension.
  std::size_t outer_strides[Rank > 1 ? Rank - 1 : 1] = {};

  ArrayView() = default;

  /// An array without gaps.
  template <std::size_t Sizes>
  PLAIT_HOST_DEVICE ArrayView(T* first, const std::size_t (&sizes)[Sizes]) : data(first) {
    static_assert(Sizes == Rank, "plait: an array needs one extent for each dimension");
    for (std::size_t d = 0; d < Rank; ++d) {
      extents[d] = sizes[d];
      if (d > 0) outer_strides[d - 1] = stride(d - 1) * sizes[d - 1];
    }
  }

  /// `strides` are those of dimensions 1 and up, in elements.
  template <std::size_t Sizes, std::size_t Strides>
  PLAIT_HOST_DEVICE ArrayView(T* first, const std::size_t (&sizes)[Sizes],
                              const std::size_t (&strides)[Strides])
      : ArrayView(first, sizes) {
    static_assert(Strides + 1 == Rank,
                  "plait: an array needs one stride for each dimension but the first");
    for (std::size_t d = 0; d < Strides; ++d) outer_strides[d] = strides[d];
  }

  template <class Other, class = std::enable_if_t<std::is_same_v<const Other, T>>>
  PLAIT_HOST_DEVICE ArrayView(const ArrayView<Other, Rank>& other)
      : ArrayView(other.data, other.extents) {
    for (std::size_t d = 1; d < Rank; ++d) outer_strides[d - 1] = other.stride(d);
  }

  [[nodiscard]] PLAIT_HOST_DEVICE std::size_t extent(std::size_t d) const { return extents[d]; }
  [[nodiscard]] PLAIT_HOST_DEVICE std::size_t stride(std::size_t d) const {
    return d == 0 ? 1 : outer_strides[d - 1];
  }
  [[nodiscard]] PLAIT_HOST_DEVICE std::size_t size() const {
    std::size_t count = 1;
    for (const std::size_t one : extents) count *= one;
    return count;
  }

  template <class... Each>
  PLAIT_HOST_DEVICE T& operator()(Each... index) const {
    static_assert(sizeof...(Each) == Rank, "plait: an array needs one index for each dimension");
    return data[offset({static_cast<std::size_t>(index)...})];
  }

  /// The box of the given sizes that starts at element `first`.
  [[nodiscard]] PLAIT_HOST_DEVICE ArrayView block(const Indices& first,
                                                  const Indices& sizes) const {
    ArrayView part = *this;
    part.data += offset(first);
    for (std::size_t d = 0; d < Rank; ++d) part.extents[d] = sizes[d];
    return part;
  }

 private:
  [[nodiscard]] PLAIT_HOST_DEVICE std::size_t offset(const Indices& index) const {
    std::size_t sum = 0;
    for (std::size_t d = 0; d < Rank; ++d) sum += index[d] * stride(d);
    return sum;
  }
};

template <class T, std::size_t Rank>
ArrayView(T*, const std::size_t (&)[Rank]) -> ArrayView<T, Rank>;
template <class T, std::size_t Rank, std::size_t Strides>
ArrayView(T*, const std::size_t (&)[Rank], const std::size_t (&)[Strides]) -> ArrayView<T, Rank>;

template <class T>
using BlockView = ArrayView<T, 3>;

template <class T, std::size_t Rank>
using Array = Data<ArrayView<T, Rank>>;

template <class T, std::size_t Rank>
struct Layout<ArrayView<T, Rank>> {
  using View = ArrayView<T, Rank>;
  using Const = ArrayView<const T, Rank>;
  using Element = T;

  static std::size_t bytes(View view) { return view.size() * sizeof(T); }
  static View place(View view, void* memory) { return {static_cast<T*>(memory), view.extents}; }

  /// The inner dimensions without gaps form a run, and the next ones that are evenly spaced form a
  /// region. Only those beyond make for several regions.
  static void regions(View view, auto&& emit) {
    if (view.size() == 0) return;
    std::size_t d = 0;
    const auto take_while_spaced = [&](std::size_t step) {
      std::size_t count = 1;
      for (; d < Rank && (view.extent(d) == 1 || view.stride(d) == step * count); ++d)
        count *= view.extent(d);
      return count;
    };
    const std::size_t run = take_while_spaced(1);
    const std::size_t pitch = d < Rank ? view.stride(d) : run;
    const std::size_t runs = take_while_spaced(pitch);
    for (std::size_t k = 0; k < view.size() / (run * runs); ++k)
      emit(Region{slice(view, d, k), run * sizeof(T), runs, pitch * sizeof(T),
                  k * run * runs * sizeof(T)});
  }

  /// The pointer, the extents, then the strides of dimensions 1 and up.
  static void arguments(View view, auto&& emit) {
    emit(view.data);
    for (std::size_t d = 0; d < Rank; ++d) emit(std::uint64_t{view.extent(d)});
    for (std::size_t d = 1; d < Rank; ++d) emit(std::uint64_t{view.stride(d)});
  }

  /// The array as a stack of matrices, for reductions.
  static std::size_t planes(View view) {
    std::size_t count = 1;
    for (std::size_t d = 2; d < Rank; ++d) count *= view.extent(d);
    return count;
  }
  static MatrixView<T> elements(View view, std::size_t plane) {
    if constexpr (Rank == 1)
      return {view.data, view.extent(0), 1};
    else
      return {slice(view, 2, plane), view.extent(0), view.extent(1), view.stride(1)};
  }

 private:
  /// The start of the `k`-th of the subarrays that span the dimensions below `d`.
  static T* slice(View view, std::size_t d, std::size_t k) {
    T* start = view.data;
    for (; d < Rank; k /= view.extent(d++)) start += k % view.extent(d) * view.stride(d);
    return start;
  }
};

/// Cuts an array into blocks of the given sizes; those at the far edges may be smaller. They come
/// in the order of memory: the block's position in dimension 0 changes fastest.
template <class T, std::size_t Rank>
[[nodiscard]] std::vector<Array<T, Rank>> blocks(
    const Array<T, Rank>& array, const typename ArrayView<T, Rank>::Indices& sizes) {
  for (const std::size_t size : sizes)
    if (size == 0) detail::throw_error("blocks() needs a size above zero for each dimension");
  const ArrayView<T, Rank> whole = array.view();
  std::vector<ArrayView<T, Rank>> parts;
  std::size_t first[Rank] = {};
  for (bool more = whole.size() != 0; more;) {
    std::size_t extents[Rank];
    for (std::size_t d = 0; d < Rank; ++d) {
      const std::size_t left = whole.extent(d) - first[d];
      extents[d] = left < sizes[d] ? left : sizes[d];
    }
    parts.push_back(whole.block(first, extents));
    more = false;
    for (std::size_t d = 0; d < Rank && !more; ++d) {
      first[d] = (first[d] + extents[d]) % whole.extent(d);
      more = first[d] != 0;
    }
  }
  return array.partition(parts);
}

}  // namespace plait
