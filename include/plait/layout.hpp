// How the runtime copies data that it knows only through a view.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include <plait/matrix_view.hpp>

namespace plait {

/// A piece of host memory: `count` runs of `bytes` bytes, `pitch` bytes apart. In a packed copy
/// the runs follow each other without gaps, from `offset` on.
struct Region {
  const void* data = nullptr;
  std::size_t bytes = 0;
  std::size_t count = 1;
  std::size_t pitch = 0;
  std::size_t offset = 0;
  bool is_pattern = false;  ///< No task changes it, so it never comes back from a device.
};

/// Specialise this to register a view type of your own. A view is trivially copyable, has at most
/// `max_view_bytes` bytes and owns nothing. The specialisation has:
///
///     using Const = ...;                       // what read() hands out; View converts to it
///     static std::size_t bytes(View);          // the size of a packed copy
///     static View place(View, void* memory);   // the same shape over a packed copy
///     static void regions(View, auto&& emit);  // emit(Region) for each piece of memory
///
/// If the data has another form on devices, such as an array for a linked list, `place` returns a
/// view of that form, which has a Layout itself, and these two take the place of `regions`:
///
///     static void pack(View, void* memory);          // writes bytes(view) bytes
///     static void unpack(const void* memory, View);
///
/// A copy on another rank may have to grow or shrink. If it can, `unpack` takes the size too:
///
///     static void unpack(const void* memory, std::size_t bytes, View);
///
/// Kernels from source take a view if its Layout, and that of its `Const`, has this too:
///
///     static void arguments(View, auto&& emit);  // emit(pointer or scalar) for each parameter
template <class View>
struct Layout;

inline constexpr std::size_t max_view_bytes = 96;

template <class View>
concept HasLayout = requires {
  typename Layout<View>::Const;
};

/// A Layout declares `static constexpr bool has_pattern = true` if a part of the data, such as the
/// indices of a sparse matrix, is there before any task and stays. Then no access may start blank.
template <class View>
concept HasPattern = Layout<View>::has_pattern;

template <class View>
concept Converted = requires(View view, void* memory) {
  Layout<View>::pack(view, memory);
};

template <class T>
struct Layout<std::span<T>> {
  using View = std::span<T>;
  using Const = std::span<const T>;
  using Element = T;
  static std::size_t bytes(View view) { return view.size_bytes(); }
  static View place(View view, void* memory) { return {static_cast<T*>(memory), view.size()}; }
  static void regions(View view, auto&& emit) { emit(Region{view.data(), view.size_bytes()}); }
  static void arguments(View view, auto&& emit) {
    emit(view.data());
    emit(std::uint64_t{view.size()});
  }
  static MatrixView<T> elements(View view) { return {view.data(), view.size(), 1}; }
};

template <class T>
struct Layout<MatrixView<T>> {
  using View = MatrixView<T>;
  using Const = MatrixView<const T>;
  using Element = T;
  static std::size_t bytes(View view) { return view.rows * view.cols * sizeof(T); }
  static View place(View view, void* memory) {
    return {static_cast<T*>(memory), view.rows, view.cols};
  }
  static void regions(View view, auto&& emit) {
    emit(Region{view.data, view.rows * sizeof(T), view.cols, view.ld * sizeof(T)});
  }
  static void arguments(View view, auto&& emit) {
    emit(view.data);
    emit(std::uint64_t{view.rows});
    emit(std::uint64_t{view.cols});
    emit(std::uint64_t{view.ld});
  }
  static View elements(View view) { return view; }
};

namespace detail {

template <class T>
struct Variable {
  T* value;
};

}  // namespace detail

template <class T>
struct Layout<detail::Variable<T>> {
  using View = detail::Variable<T>;
  using Const = detail::Variable<const T>;
  using Element = T;
  static std::size_t bytes(View /*view*/) { return sizeof(T); }
  static View place(View /*view*/, void* memory) { return {static_cast<T*>(memory)}; }
  static void regions(View view, auto&& emit) { emit(Region{view.value, sizeof(T)}); }
  static MatrixView<T> elements(View view) { return {view.value, 1, 1}; }
};

}  // namespace plait
