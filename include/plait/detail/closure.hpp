// Packs a kernel and its arguments into a closure.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <new>
#include <tuple>
#include <type_traits>
#include <utility>

#include <plait/detail/impl_traits.hpp>
#include <plait/detail/task_type.hpp>

namespace plait::detail {

template <class>
inline constexpr bool is_kernel = false;
template <class... Impls>
inline constexpr bool is_kernel<Kernel<Impls...>> = true;

/// The implementations that the first argument of submit() stands for, as a tuple.
template <class F>
auto impls_of(F&& kernel) {
  using Plain = std::decay_t<F>;
  if constexpr (is_kernel<Plain>)
    return std::forward<F>(kernel).impls;
  else if constexpr (std::is_same_v<Plain, NoKernel>)
    return std::tuple<>();
  else
    return std::tuple<Plain>(std::forward<F>(kernel));
}

template <class Impls, class... Bindings>
struct Closure;

template <class... Impls, class... Bindings>
struct Closure<std::tuple<Impls...>, Bindings...> {
  template <std::size_t I>
  using Traits = ImplTraits<std::tuple_element_t<I, std::tuple<Impls...>>, Bindings...>;
  static constexpr std::size_t cpu_count = (ImplTraits<Impls, Bindings...>::on_cpu + ... + 0);
  static constexpr std::size_t device_count = (ImplTraits<Impls, Bindings...>::on_device + ... + 0);
  static constexpr std::size_t rank = leading_rank<Bindings...>;
  static_assert(cpu_count <= 1 || !(ImplTraits<Impls, Bindings...>::fits && ...),
                "plait: a kernel has at most one CPU implementation");
  static_assert(sizeof...(Impls) == 0 || cpu_count + device_count > 0,
                "plait: this build has none of the kernel's implementations");
  static_assert((Bindings::rank + ... + 0) == rank, "plait: a range is the task's first argument");

  template <bool OnDevice, std::size_t... I, class F, class... Context>
  void call(std::index_sequence<I...> /*each*/, [[maybe_unused]] void* const* views, F&& function,
            Context&... context) {
    [[maybe_unused]] std::array<std::size_t, sizeof...(I) + 1> first{};
    ((first[I + 1] = first[I] + std::get<I>(bindings).count()), ...);
    static_cast<void>(
        function(context..., std::get<I>(bindings).template get<OnDevice>(views + first[I])...));
  }

  static std::size_t items(const void* erased) {
    return std::get<0>(static_cast<const Closure*>(erased)->bindings).value.size();
  }

  template <std::size_t I>
  static void run_slice(void* erased, void* const* views, std::size_t first, std::size_t last) {
    auto& self = *static_cast<Closure*>(erased);
    const auto& kernel = std::get<I>(self.impls);
    const auto run = [&](const Range<rank>& whole, auto&&... args) {
      for_each_box<rank - 1>(whole, first, last, [&](const Range<rank>& box) {
        if constexpr (Traits<I>::takes_indices)
          loop<decltype(args)...>(box, kernel, static_cast<decltype(args)>(args)...);
        else
          kernel(box, args...);
      });
    };
    self.template call<false>(std::index_sequence_for<Bindings...>(), views, run);
  }

  /// The kernel and its views are local copies here, so that the loop can keep them in registers.
  template <class... Args, class F>
  [[gnu::flatten]] static void loop(const Range<rank>& box, const F& shared,
                                    LoopArgument<Args>... args) {
    const LoopArgument<const F&> kernel = shared;
    for_each_index<rank - 1>(box, [&](auto... index) { kernel(index..., args...); });
  }

  template <std::size_t I>
  static void run_on_cpu(void* erased, void* const* views) {
    auto& self = *static_cast<Closure*>(erased);
    if constexpr (rank > 0)
      run_slice<I>(erased, views, 0, items(erased));
    else
      self.template call<false>(std::index_sequence_for<Bindings...>(), views,
                                std::get<I>(self.impls));
  }

  template <std::size_t I>
  static void run_on_device(void* erased, void* const* views, void* context) {
    auto& self = *static_cast<Closure*>(erased);
    if constexpr (rank > 0)
      if (items(erased) == 0) return;
    self.template call<true>(std::index_sequence_for<Bindings...>(), views,
                             std::get<I>(self.impls).function,
                             *static_cast<typename Traits<I>::Context*>(context));
  }

  static inline std::atomic<float> pace{0};

  template <std::size_t I = 0>
  static constexpr void add_cpu_entries(TaskType& type) {
    if constexpr (I == sizeof...(Impls)) {
      if constexpr (rank > 0) type.items = items;
    } else {
      if constexpr (Traits<I>::on_cpu && Traits<I>::fits) {
        type.run = run_on_cpu<I>;
        if constexpr (rank > 0) {
          type.run_slice = run_slice<I>;
          type.pace = &pace;
        }
      }
      add_cpu_entries<I + 1>(type);
    }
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
inline constexpr TaskType task_type = [] {
  TaskType type = task_type_of<C>(nullptr, device_entries<C>);
  C::add_cpu_entries(type);
  return type;
}();

}  // namespace plait::detail
