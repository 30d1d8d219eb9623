// Packs a kernel and its arguments into a closure, and checks that they fit each other.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <new>
#include <tuple>
#include <type_traits>
#include <utility>

#include <plait/detail/binding.hpp>
#include <plait/detail/task_type.hpp>
#include <plait/kernel.hpp>

namespace plait::detail {

template <class>
inline constexpr bool is_kernel = false;
template <class... Impls>
inline constexpr bool is_kernel<Kernel<Impls...>> = true;

/// The implementations that the first argument of submit() stands for, as a tuple.
template <class K>
auto impls_of(K&& kernel) {
  using Plain = std::decay_t<K>;
  if constexpr (is_kernel<Plain>)
    return std::forward<K>(kernel).impls;
  else if constexpr (std::is_same_v<Plain, NoKernel>)
    return std::tuple<>();
  else
    return std::tuple<Plain>(std::forward<K>(kernel));
}

template <class... Bindings, class Result, class... Params>
constexpr bool copies_an_output(std::function<Result(Params...)>* /*signature*/) {
  if constexpr (sizeof...(Params) == sizeof...(Bindings))
    return ((Bindings::changes_variable && !std::is_reference_v<Params>) || ...);
  return false;
}

/// What a closure needs to know about one implementation. This one is for the CPU.
template <class F, class... Bindings>
struct ImplTraits {
  static constexpr bool on_cpu = true;
  static constexpr bool on_device = false;
  static constexpr bool fits = std::is_invocable_v<F&, ArgumentOf<Bindings, false>...>;
  static_assert(
      fits, "plait: the kernel's parameters do not fit its accesses (read() gives a const view)");

  static constexpr bool loses_a_result() {
    if constexpr (requires(F f) { std::function(std::move(f)); })
      return copies_an_output<Bindings...>(
          static_cast<decltype(std::function(std::declval<F>()))*>(nullptr));
    return false;
  }
  static_assert(!loses_a_result(),
                "plait: the kernel takes a variable that it may change by value; take a reference");
};

template <class... Bindings>
struct ImplTraits<NoImpl, Bindings...> {
  static constexpr bool on_cpu = false;
  static constexpr bool on_device = false;
};

template <class C, class F, class... Bindings>
struct ImplTraits<DeviceImpl<C, F>, Bindings...> {
  using Context = C;
  static constexpr bool on_cpu = false;
  static constexpr bool on_device = true;
  static constexpr bool fits = std::is_invocable_v<F&, C&, ArgumentOf<Bindings, true>...>;
  static_assert(fits,
                "plait: a device kernel takes its context, then one parameter for each argument "
                "(a variable is a pointer, and read() gives a const view)");
  static_assert((Bindings::fits_device && ...),
                "plait: only trivially copyable data can go to a device");
};

template <class Impls, class... Bindings>
struct Closure;

template <class... Impls, class... Bindings>
struct Closure<std::tuple<Impls...>, Bindings...> {
  template <std::size_t I>
  using Traits = ImplTraits<std::tuple_element_t<I, std::tuple<Impls...>>, Bindings...>;
  static constexpr std::size_t cpu_count = (ImplTraits<Impls, Bindings...>::on_cpu + ... + 0);
  static constexpr std::size_t device_count = (ImplTraits<Impls, Bindings...>::on_device + ... + 0);
  static_assert(cpu_count <= 1, "plait: a kernel has at most one CPU implementation");
  static_assert(sizeof...(Impls) == 0 || cpu_count + device_count > 0,
                "plait: this build has none of the kernel's implementations");

  template <bool OnDevice, std::size_t... I, class F, class... Context>
  void call(std::index_sequence<I...> /*each*/, [[maybe_unused]] void* const* views, F& function,
            Context&... context) {
    [[maybe_unused]] std::array<std::size_t, sizeof...(I) + 1> first{};
    ((first[I + 1] = first[I] + std::get<I>(bindings).count()), ...);
    static_cast<void>(
        function(context..., std::get<I>(bindings).template get<OnDevice>(views + first[I])...));
  }

  template <std::size_t I>
  static void run_on_cpu(void* erased, void* const* views) {
    auto& self = *static_cast<Closure*>(erased);
    self.template call<false>(std::index_sequence_for<Bindings...>(), views,
                              std::get<I>(self.impls));
  }

  template <std::size_t I>
  static void run_on_device(void* erased, void* const* views, void* context) {
    auto& self = *static_cast<Closure*>(erased);
    self.template call<true>(std::index_sequence_for<Bindings...>(), views,
                             std::get<I>(self.impls).function,
                             *static_cast<typename Traits<I>::Context*>(context));
  }

  template <std::size_t I = 0>
  static constexpr HostEntry cpu_entry() {
    if constexpr (I == sizeof...(Impls))
      return nullptr;
    else if constexpr (!Traits<I>::on_cpu)
      return cpu_entry<I + 1>();
    else if constexpr (Traits<I>::fits)
      return run_on_cpu<I>;
    else
      return nullptr;
  }

  template <std::size_t I = 0, std::size_t Found = 0>
  static constexpr std::array<DeviceEntry, device_count> device_entries() {
    if constexpr (I == sizeof...(Impls)) {
      return {};
    } else if constexpr (Traits<I>::on_device) {
      auto entries = device_entries<I + 1, Found + 1>();
      if constexpr (Traits<I>::fits)
        entries[Found] = {Traits<I>::Context::backend, run_on_device<I>};
      return entries;
    } else {
      return device_entries<I + 1, Found>();
    }
  }

  std::tuple<Impls...> impls;
  std::tuple<Bindings...> bindings;
};

template <class C>
void move_closure(void* to, void* from) {
  ::new (to) C(std::move(*static_cast<C*>(from)));
}

template <class C>
void destroy_closure(void* closure) {
  static_cast<C*>(closure)->~C();
}

template <class C>
constexpr TaskType task_type_of(HostEntry run, std::span<const DeviceEntry> devices = {}) {
  return {run,
          move_closure<C>,
          std::is_trivially_destructible_v<C> ? nullptr : destroy_closure<C>,
          (sizeof(C) + 7) / 8 * 8,
          alignof(C) < 8 ? 8 : alignof(C),
          devices};
}

template <class C>
inline constexpr auto device_entries = C::device_entries();
template <class C>
inline constexpr TaskType task_type = task_type_of<C>(C::cpu_entry(), device_entries<C>);

}  // namespace plait::detail
