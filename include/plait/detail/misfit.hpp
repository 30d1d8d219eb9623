// Works out why an implementation does not fit a task's arguments, for the compiler's message.
#pragma once

#include <cstddef>
#include <functional>
#include <type_traits>
#include <utility>

namespace plait::detail {

template <class Fn>
concept HasSignature = requires(Fn function) {
  std::function(std::move(function));
};
template <class Fn>
using SignatureOf = decltype(std::function(std::declval<Fn>()));

template <class... Params>
inline constexpr bool starts_with_context = false;
template <class Context, class... Rest>
inline constexpr bool starts_with_context<Context&, Rest...> = requires {
  Context::backend();
};

// Compilers print the template arguments of these two beside the message.
template <std::size_t Number, class Given, class Taken>
inline constexpr bool parameter_fits = std::is_convertible_v<Given, Taken>;
template <std::size_t Given, std::size_t Taken>
inline constexpr bool counts_agree = Given == Taken;

/// No reason is known. Each of the others sets the members for one.
struct NoReason {
  static constexpr bool is_unmarked = false;
  static constexpr std::size_t given = 0;
  static constexpr std::size_t taken = 0;
  static constexpr std::size_t number = 0;
  using Given = int;
  using Taken = int;
};

struct Unmarked : NoReason {
  static constexpr bool is_unmarked = true;
};

template <std::size_t Arguments, std::size_t Parameters>
struct WrongCount : NoReason {
  static constexpr std::size_t given = Arguments;
  static constexpr std::size_t taken = Parameters;
};

template <std::size_t Number, class Argument, class Parameter>
struct WrongType : NoReason {
  static constexpr std::size_t number = Number;
  using Given = Argument;
  using Taken = Parameter;
};

template <class... Candidates>
struct FirstWrongType : std::type_identity<NoReason> {};
template <class First, class... Rest>
struct FirstWrongType<First, Rest...>
    : std::conditional_t<
          parameter_fits<First::number, typename First::Given, typename First::Taken>,
          FirstWrongType<Rest...>, std::type_identity<First>> {};

template <bool OnDevice, class... Given, class Result, class... Taken, std::size_t... At>
auto find_reason(std::function<Result(Taken...)>* /*signature*/,
                 std::index_sequence<At...> /*each*/) {
  if constexpr (!OnDevice && starts_with_context<Taken...>)
    return Unmarked();
  else if constexpr (sizeof...(Given) != sizeof...(Taken))
    return WrongCount<sizeof...(Given), sizeof...(Taken)>();
  else
    return typename FirstWrongType<WrongType<At + 1, Given, Taken>...>::type();
}

/// It looks at the signature only of a function that does not fit.
template <bool Fits, bool OnDevice, class Fn, class... Given>
struct Misfit : std::type_identity<NoReason> {};
template <bool OnDevice, HasSignature Fn, class... Given>
struct Misfit<false, OnDevice, Fn, Given...> {
  using type = decltype(find_reason<OnDevice, Given...>(static_cast<SignatureOf<Fn>*>(nullptr),
                                                        std::index_sequence_for<Given...>()));
};

}  // namespace plait::detail
