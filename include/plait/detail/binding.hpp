// How each argument of submit() is kept in a task and handed to its kernel.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include <plait/access.hpp>
#include <plait/data.hpp>
#include <plait/range.hpp>

namespace plait::detail {

template <class>
inline constexpr bool never = false;

struct BindingTraits {
  static constexpr std::size_t rank = 0;
  static constexpr bool is_list = false;
  static constexpr bool fits_device = true;
  static constexpr bool changes_variable = false;
};

/// A plain value: the task keeps a copy.
template <class T>
struct ValueBinding : BindingTraits {
  explicit ValueBinding(T given) : value(std::move(given)) {}
  static Use* list(const T& /*given*/, Use* out) { return out; }
  static constexpr std::size_t count() { return 0; }
  template <bool OnDevice>
  const T& get(void* const* /*views*/) const {
    return value;
  }

  T value;
};

template <class T>
struct Binding : ValueBinding<T> {
  using ValueBinding<T>::ValueBinding;
};

template <std::size_t Rank>
struct Binding<Range<Rank>> : ValueBinding<Range<Rank>> {
  static constexpr std::size_t rank = Rank;
  explicit Binding(const Range<Rank>& given) : ValueBinding<Range<Rank>>(given) {
    check_size(given);
  }
};

template <class T>
struct Binding<Data<T>> : BindingTraits {
  static_assert(never<T>, "plait: say how the task uses the data, such as x.read() or x.update()");

  // These keep the message above the only one.
  explicit Binding(const Data<T>& data);
  static Use* list(const Data<T>& data, Use* out);
  static std::size_t count();
  template <bool OnDevice>
  auto get(void* const* views) const -> decltype(argument<T, true, OnDevice>(*views));
};

template <class T, bool Writable>
struct Binding<Access<T, Writable>> : BindingTraits {
  static constexpr bool fits_device = std::is_trivially_copyable_v<Element<T>>;
  static constexpr bool changes_variable = Writable && !HasLayout<T>;

  explicit Binding(Access<T, Writable> /*access*/) {}
  static Use* list(Access<T, Writable> access, Use* out) {
    *out = access.use;
    return out + 1;
  }
  static constexpr std::size_t count() { return 1; }
  template <bool OnDevice>
  decltype(auto) get(void* const* views) const {
    return argument<T, Writable, OnDevice>(*views);
  }
};

template <class T, bool Writable>
struct Binding<std::vector<Access<T, Writable>>> : BindingTraits {
  using List = std::vector<Access<T, Writable>>;
  static constexpr bool is_list = true;
  static constexpr bool fits_device = std::is_trivially_copyable_v<Element<T>>;

  explicit Binding(const List& accesses) : size(accesses.size()) {}
  static Use* list(const List& accesses, Use* out) {
    for (const auto& access : accesses) *out++ = access.use;
    return out;
  }
  [[nodiscard]] std::size_t count() const { return size; }
  template <bool OnDevice>
  Views<T, Writable, OnDevice> get(void* const* views) const {
    return {views, size};
  }

  std::size_t size;
};

template <class>
inline constexpr bool has_origin = false;
template <class T, bool Writable>
inline constexpr bool has_origin<Access<T, Writable>> = true;
template <class T, bool Writable>
inline constexpr bool has_origin<std::vector<Access<T, Writable>>> = true;

/// Gives a task that has no line yet that of this argument.
template <class Arg>
void take_origin(Origin& origin, const Arg& argument) {
  if constexpr (has_origin<Arg>) {
    if (origin.file != nullptr) return;
    if constexpr (!Binding<Arg>::is_list)
      origin = argument.origin;
    else if (!argument.empty())
      origin = argument.front().origin;
  }
}

/// Stands for an argument that was left out.
struct NoArgument {};

/// No default argument can follow a pack. So a task without accesses gets its line from an overload
/// with a fixed number of parameters.
template <class... Args>
inline constexpr bool are_few_values = sizeof...(Args) <= 4 &&
                                       !(has_origin<std::decay_t<Args>> || ...);

template <class Bound, bool OnDevice>
using ArgumentOf = decltype(std::declval<const Bound&>().template get<OnDevice>(nullptr));

}  // namespace plait::detail
