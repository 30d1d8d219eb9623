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
template <class Fn>
auto impls_of(Fn&& kernel) {
  using Plain = std::decay_t<Fn>;
  if constexpr (is_kernel<Plain>)
    return std::forward<Fn>(kernel).impls;
  else if constexpr (std::is_same_v<Plain, NoKernel>)
    return std::tuple<>();
  else
    return std::tuple<Plain>(std::forward<Fn>(kernel));
}

template <class Impls, class... Bindings>
struct Closure;

template <class... Impls, class... Bindings>
struct Closure<std::tuple<Impls...>, Bindings...> {
  template <std::size_t At>
  using Traits = ImplTraits<std::tuple_element_t<At, std::tuple<Impls...>>, Bindings...>;
  static constexpr std::size_t cpu_count = (ImplTraits<Impls, Bindings...>::on_cpu + ... + 0);
  static constexpr std::size_t device_count = (ImplTraits<Impls, Bindings...>::on_device + ... + 0);
  static constexpr std::size_t rank = leading_rank<Bindings...>;
  static_assert(cpu_count <= 1 || !(ImplTraits<Impls, Bindings...>::fits && ...),
                "plait: a kernel has at most one CPU implementation");
  static_assert(sizeof...(Impls) == 0 || cpu_count + device_count > 0,
                "plait: this build has none of the kernel's implementations");
  static_assert((Bindings::rank + ... + 0) == rank, "plait: a range comes right after the kernel");

  template <bool OnDevice, std::size_t... At, class Fn, class... Context>
  void call(std::index_sequence<At...> /*each*/, [[maybe_unused]] void* const* views, Fn&& function,
            Context&... context) {
    [[maybe_unused]] std::array<std::size_t, sizeof...(At) + 1> first{};
    ((first[At + 1] = first[At] + std::get<At>(bindings).count()), ...);
    static_cast<void>(
        function(context..., std::get<At>(bindings).template get<OnDevice>(views + first[At])...));
  }

  static std::size_t items(const void* erased) {
    return std::get<0>(static_cast<const Closure*>(erased)->bindings).value.size();
  }

  template <std::size_t At>
  static void run_slice(void* erased, void* const* views, std::size_t first, std::size_t last) {
    auto& self = *static_cast<Closure*>(erased);
    const auto& kernel = std::get<At>(self.impls);
    const auto run = [&](const Range<rank>& whole, auto&&... args) {
      for_each_box<rank - 1>(whole, first, last, [&](const Range<rank>& box) {
        if constexpr (Traits<At>::takes_indices)
          loop<decltype(args)...>(box, kernel, static_cast<decltype(args)>(args)...);
        else
          kernel(box, args...);
      });
    };
    self.template call<false>(std::index_sequence_for<Bindings...>(), views, run);
  }

  /// The kernel and its views are local copies here, so that the loop can keep them in registers.
  template <class... Args, class Fn>
  [[gnu::flatten]] static void loop(const Range<rank>& box, const Fn& shared,
                                    LoopArgument<Args>... args) {
    const LoopArgument<const Fn&> kernel = shared;
    for_each_index<rank - 1>(box, [&](auto... index) { kernel(index..., args...); });
  }

  template <std::size_t At>
  static void run_on_cpu(void* erased, void* const* views) {
    auto& self = *static_cast<Closure*>(erased);
    if constexpr (rank > 0)
      run_slice<At>(erased, views, 0, items(erased));
    else
      self.template call<false>(std::index_sequence_for<Bindings...>(), views,
                                std::get<At>(self.impls));
  }

  template <std::size_t At>
  static void run_on_device(void* erased, void* const* views, void* context) {
    auto& self = *static_cast<Closure*>(erased);
    if constexpr (rank > 0)
      if (items(erased) == 0) return;
    self.template call<true>(std::index_sequence_for<Bindings...>(), views,
                             std::get<At>(self.impls).function,
                             *static_cast<typename Traits<At>::Context*>(context));
  }

  static inline std::atomic<float> pace{0};

  template <std::size_t At = 0>
  static constexpr void add_cpu_entries(TaskType& type) {
    if constexpr (At == sizeof...(Impls)) {
      if constexpr (rank > 0) type.items = items;
    } else {
      if constexpr (Traits<At>::on_cpu && Traits<At>::fits) {
        type.run = run_on_cpu<At>;
        if constexpr (rank > 0) {
          type.run_slice = run_slice<At>;
          type.pace = &pace;
        }
      }
      add_cpu_entries<At + 1>(type);
    }
  }

  template <std::size_t At = 0, std::size_t Found = 0>
  static constexpr std::array<DeviceEntry, device_count> device_entries() {
    if constexpr (At == sizeof...(Impls)) {
      return {};
    } else if constexpr (Traits<At>::on_device) {
      auto entries = device_entries<At + 1, Found + 1>();
      if constexpr (Traits<At>::fits)
        entries[Found] = {Traits<At>::Context::backend, run_on_device<At>};
      return entries;
    } else {
      return device_entries<At + 1, Found>();
    }
  }

  std::tuple<Impls...> impls;
  std::tuple<Bindings...> bindings;
};

template <class Stored>
void move_closure(void* to, void* from) {
  ::new (to) Stored(std::move(*static_cast<Stored*>(from)));
}

template <class Stored>
void destroy_closure(void* closure) {
  static_cast<Stored*>(closure)->~Stored();
}

template <class Stored>
constexpr TaskType task_type_of(HostEntry run, std::span<const DeviceEntry> devices = {}) {
  return {run,
          move_closure<Stored>,
          std::is_trivially_destructible_v<Stored> ? nullptr : destroy_closure<Stored>,
          (sizeof(Stored) + 7) / 8 * 8,
          alignof(Stored) < 8 ? 8 : alignof(Stored),
          devices};
}

template <class Stored>
inline constexpr auto device_entries = Stored::device_entries();
template <class Stored>
inline constexpr TaskType task_type = [] {
  TaskType type = task_type_of<Stored>(nullptr, device_entries<Stored>);
  Stored::add_cpu_entries(type);
  return type;
}();

}  // namespace plait::detail
