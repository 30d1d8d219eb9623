// Checks that each implementation of a kernel fits the task's arguments.
#pragma once

#include <cstddef>
#include <functional>
#include <type_traits>
#include <utility>

#include <plait/detail/binding.hpp>
#include <plait/detail/misfit.hpp>
#include <plait/kernel.hpp>

namespace plait::detail {

template <class... Bindings>
inline constexpr std::size_t leading_rank = 0;
template <class First, class... Rest>
inline constexpr std::size_t leading_rank<First, Rest...> = First::rank;

template <class... Bindings, class Result, class... Params>
constexpr bool copies_an_output(std::function<Result(Params...)>* /*signature*/) {
  // The two lists end together; a range at the start stands for several indices.
  constexpr bool changes[] = {false, Bindings::changes_variable...};
  constexpr bool copied[] = {false, !std::is_reference_v<Params>...};
  for (std::size_t b = sizeof...(Bindings), p = sizeof...(Params); b > 0 && p > 0; --b, --p)
    if (changes[b] && copied[p]) return true;
  return false;
}

template <class Fn, class First = BindingTraits, class... Rest>
constexpr bool takes_indices() {
  using Index = std::size_t;
  if constexpr (First::rank == 1)
    return std::is_invocable_v<const Fn&, Index, ArgumentOf<Rest, false>...>;
  else if constexpr (First::rank == 2)
    return std::is_invocable_v<const Fn&, Index, Index, ArgumentOf<Rest, false>...>;
  else if constexpr (First::rank == 3)
    return std::is_invocable_v<const Fn&, Index, Index, Index, ArgumentOf<Rest, false>...>;
  else
    return false;
}

template <class Fn>
inline constexpr bool is_an_argument = false;
template <std::size_t Rank>
inline constexpr bool is_an_argument<Range<Rank>> = true;
template <class T, bool Writable>
inline constexpr bool is_an_argument<Access<T, Writable>> = true;

/// How a data-parallel loop holds an argument: small constants and views by value.
template <class T, class Plain = std::remove_cvref_t<T>>
using LoopArgument = std::conditional_t<
    std::is_rvalue_reference_v<T>, Plain,
    std::conditional_t<std::is_const_v<std::remove_reference_t<T>> &&
                           std::is_trivially_copy_constructible_v<Plain> && sizeof(Plain) <= 128,
                       const Plain, T>>;

/// What a closure needs to know about one implementation. This one is for the CPU.
template <class Fn, class... Bindings>
struct ImplTraits {
  static constexpr bool on_cpu = true;
  static constexpr bool on_device = false;
  static constexpr bool takes_indices = detail::takes_indices<Fn, Bindings...>();
  // Many workers call a data-parallel kernel at once, so it must not change itself.
  using Callee = std::conditional_t<leading_rank<Bindings...> == 0, Fn&, const Fn&>;
  static constexpr bool fits =
      std::disjunction_v<std::bool_constant<takes_indices>,
                         std::is_invocable<Callee, ArgumentOf<Bindings, false>...>>;
  // A kernel over a range has two forms, so its signature does not show what is wrong.
  using Why = typename Misfit<fits || leading_rank<Bindings...> != 0, false, Fn,
                              ArgumentOf<Bindings, false>...>::type;
  static_assert(!is_an_argument<Fn>, "plait: the kernel comes before its range and its accesses");
  static_assert(!Why::is_unmarked,
                "plait: mark a device kernel as one, such as with PLAIT_CUDA_IMPL(function)");
  static_assert(counts_agree<Why::given, Why::taken>,
                "plait: the kernel's parameters do not fit its accesses: it has more or fewer than "
                "the task has arguments");
  static_assert(parameter_fits<Why::number, typename Why::Given, typename Why::Taken>,
                "plait: the kernel's parameters do not fit its accesses: one has another type (a "
                "vector is a std::span, and read() gives a const view)");
  static_assert(
      fits || is_an_argument<Fn> || !std::is_same_v<Why, NoReason>,
      "plait: the kernel's parameters do not fit its accesses (read() gives a const view)");

  static constexpr bool loses_a_result() {
    if constexpr (fits && HasSignature<Fn>)
      return copies_an_output<Bindings...>(static_cast<SignatureOf<Fn>*>(nullptr));
    return false;
  }
  static_assert(!loses_a_result(),
                "plait: the kernel takes a variable that it may change by value; take a reference");
};

template <class... Bindings>
struct ImplTraits<NoImpl, Bindings...> {
  static constexpr bool on_cpu = false;
  static constexpr bool on_device = false;
  static constexpr bool fits = true;
};

template <class Device, class Fn, class... Bindings>
struct ImplTraits<DeviceImpl<Device, Fn>, Bindings...> {
  using Context = Device;
  static constexpr bool on_cpu = false;
  static constexpr bool on_device = true;
  static constexpr bool fits = std::is_invocable_v<Fn&, Device&, ArgumentOf<Bindings, true>...>;
  using Why = typename Misfit<fits, true, Fn, Device&, ArgumentOf<Bindings, true>...>::type;
  static_assert(parameter_fits<Why::number, typename Why::Given, typename Why::Taken>,
                "plait: a device kernel takes its context, then one parameter for each argument; "
                "one has another type (a variable is a pointer, and read() gives a const view)");
  static_assert(fits || Why::number != 0,
                "plait: a device kernel takes its context, then one parameter for each argument "
                "(a variable is a pointer, and read() gives a const view)");
  static_assert((Bindings::fits_device && ...),
                "plait: only trivially copyable data can go to a device");
};

}  // namespace plait::detail
