// Turns a Layout specialisation into functions that the compiled core can call.
#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

#include <plait/layout.hpp>

namespace plait::detail {

/// The view behind a Data<T>: T itself, or a pointer if T is a plain variable.
template <class T>
using ViewOf = std::conditional_t<HasLayout<T>, T, Variable<T>>;

template <class View>
struct ElementOf {
  using type = std::byte;
};
template <class View>
requires requires { typename Layout<View>::Element; }
struct ElementOf<View> {
  using type = typename Layout<View>::Element;
};

/// The element type of a Data<T>. Layouts of the user's consist of bytes.
template <class T>
using Element = typename ElementOf<ViewOf<T>>::type;

template <class View>
using DeviceView = decltype(Layout<View>::place(std::declval<View>(), nullptr));

struct RegionSink {
  virtual void operator()(const Region& region) = 0;

 protected:
  ~RegionSink() = default;
};

struct ErasedLayout {
  std::size_t view_bytes;
  std::size_t alignment;
  bool read_only;
  bool has_pattern;
  bool is_bytes;  ///< Copying its bytes copies its value.
  bool resizes;   ///< `unpack` takes any size.
  std::size_t (*bytes)(const void* view);
  void (*place)(const void* view, void* memory, void* placed);
  void (*regions)(const void* view, RegionSink& sink);
  void (*construct)(void* memory, std::size_t bytes);
  void (*destroy)(void* memory, std::size_t bytes);
  // Null unless the data has another form on devices.
  void (*pack)(const void* view, void* memory);
  void (*unpack)(const void* memory, std::size_t bytes, const void* view);
  /// Null unless the host's memory comes on demand. It is called before each copy.
  void (*provide)(const void* view) = nullptr;
  /// Null unless the host can change the shape. It gives the size of a copy on a device.
  std::size_t (*measure)(const void* view) = nullptr;
  /// An element may change while it is only read, as one with a mutex does.
  bool is_lively = false;
  bool may_have_padding = false;
};

/// Whether every bit of the type is known to be part of its value.
template <class Item>
constexpr bool is_dense() {
  if constexpr (std::is_array_v<Item>)
    return is_dense<std::remove_all_extents_t<Item>>();
  else if constexpr (
      requires(Item e) {
        typename Item::value_type;
        e.imag();
      } ||
      requires {
        typename Item::value_type;
        std::tuple_size<Item>::value;
      })
    return is_dense<typename Item::value_type>();
  else
    return std::has_unique_object_representations_v<Item> || std::is_same_v<Item, float> ||
           std::is_same_v<Item, double>;
}

/// Whether the runtime can make fresh elements, for data that it owns and for private copies.
template <class Item>
inline constexpr bool can_create =
    std::is_trivially_copyable_v<Item> || std::is_default_constructible_v<Item>;

template <class View>
void pack_view([[maybe_unused]] const void* view, [[maybe_unused]] void* memory) {
  if constexpr (Converted<View>) Layout<View>::pack(*static_cast<const View*>(view), memory);
}

template <class View>
concept Resizable = requires(View view, const void* memory) {
  Layout<View>::unpack(memory, std::size_t{}, view);
};

template <class View>
void unpack_view([[maybe_unused]] const void* memory, [[maybe_unused]] std::size_t bytes,
                 [[maybe_unused]] const void* view) {
  if constexpr (Resizable<View>)
    Layout<View>::unpack(memory, bytes, *static_cast<const View*>(view));
  else if constexpr (Converted<View>)
    Layout<View>::unpack(memory, *static_cast<const View*>(view));
}

template <class View, class Item = std::remove_const_t<typename ElementOf<View>::type>>
inline constexpr ErasedLayout erased_layout{
    sizeof(View),
    alignof(Item),
    std::is_const_v<typename ElementOf<View>::type>,
    HasPattern<View>,
    std::is_trivially_copyable_v<Item>,
    Resizable<View>,
    [](const void* view) -> std::size_t {
      return Layout<View>::bytes(*static_cast<const View*>(view));
    },
    [](const void* view, void* memory, void* placed) {
      static_assert(sizeof(DeviceView<View>) <= max_view_bytes);
      ::new (placed) DeviceView<View>(Layout<View>::place(*static_cast<const View*>(view), memory));
    },
    []([[maybe_unused]] const void* view, [[maybe_unused]] RegionSink& sink) {
      if constexpr (!Converted<View>) Layout<View>::regions(*static_cast<const View*>(view), sink);
    },
    []([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
      if constexpr (!std::is_trivially_copyable_v<Item> && can_create<Item>)
        std::uninitialized_value_construct_n(static_cast<Item*>(memory), bytes / sizeof(Item));
    },
    [](void* memory, std::size_t bytes) {
      std::destroy_n(static_cast<Item*>(memory), bytes / sizeof(Item));
    },
    Converted<View> ? pack_view<View> : nullptr,
    Converted<View> ? unpack_view<View> : nullptr,
    nullptr,
    nullptr,
    !std::is_trivially_copyable_v<Item> ||
        !std::is_copy_constructible_v<std::remove_all_extents_t<Item>>,
    !is_dense<Item>()};

}  // namespace plait::detail
