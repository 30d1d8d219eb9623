#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <plait/backend.hpp>
#include <plait/config.hpp>
#include <plait/data.hpp>
#include <plait/detail/closure.hpp>
#include <plait/kernel.hpp>
#include <plait/scoped.hpp>
#include <plait/task.hpp>

namespace plait {

class Runtime;
namespace mpi {
class Communicator;
}

namespace detail {

template <class T>
inline constexpr bool is_view = HasLayout<T>;
template <class T, std::size_t Extent>
inline constexpr bool is_view<std::span<T, Extent>> = true;

/// A task on its way into the core.
struct Submission {
  const TaskType* type;
  void* closure;  ///< The core moves from it.
  std::span<Use> uses;
  std::string_view name = {};
  const TaskOptions* options = nullptr;
  Origin origin = {};
};

Core& core_of(Runtime& runtime);
Task submit(Runtime& runtime, const Submission& submission);

}  // namespace detail

/// Runs tasks in parallel, with the result of running them one by one in submission order.
/// Every member may be called from any thread. Those that block throw if a task calls them.
class Runtime {
  using None = detail::NoArgument;
  template <class T>
  static constexpr bool is_options = std::is_same_v<std::decay_t<T>, TaskOptions>;

 public:
  Runtime() : Runtime(Config{}) {}
  explicit Runtime(const Config& config);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  /// Waits like `wait()`. A failure that nobody has seen goes to standard error.
  ~Runtime();

  /// Registers one of the program's objects as a variable.
  template <class T>
  requires(!detail::is_view<std::remove_const_t<T>>) Data<T> data(T& variable) {
    return adopt<T>(detail::Variable<T>{std::addressof(variable)});
  }

  /// Registers the program's memory as a vector.
  template <class T, std::size_t Extent>
  Vector<T> data(std::span<T, Extent> elements) {
    return adopt<std::span<T>>(std::span<T>(elements));
  }

  /// Registers the program's memory as a matrix, or with a Layout of your own.
  template <HasLayout View>
  Data<View> data(View view) {
    return adopt<View>(view);
  }

  /// Data that the runtime owns. It has no value until a task writes it.
  template <class T>
  Data<T> variable() {
    return create<T>(detail::Variable<T>{}, 1, 1);
  }
  template <class T>
  Vector<T> vector(std::size_t size) {
    return create<std::span<T>>(std::span<T>(static_cast<T*>(nullptr), size), size, 1);
  }
  template <class T>
  Matrix<T> matrix(std::size_t rows, std::size_t cols) {
    return create<MatrixView<T>>(MatrixView<T>(nullptr, rows, cols), rows, cols);
  }

  /// Data that the runtime owns, with the shape of any view. The view's pointers are not used.
  template <HasLayout View>
  Data<View> data_like(View shape) {
    static_assert(!Converted<View>, "plait: data with another form on devices must be registered");
    static_assert(!HasPattern<View>, "plait: data with a pattern must be registered");
    return create<View>(shape, 1, 1);
  }

  /// A variable that the runtime owns, with a first value.
  template <class T>
  Data<T> variable(T value) {
    auto made = create<T>(detail::Variable<T>{}, 1, 1, true);
    *made.view().value = std::move(value);
    return made;
  }

  /// Submits a task. `kernel` is a function, a Kernel, a device implementation or `no_kernel`.
  /// Each further argument is an access, a std::vector of accesses, or a value to copy; the first
  /// may be a Range.
  /// It blocks only while about `max_pending` tasks are unfinished, and never runs a kernel.
  template <class Fn, class... Args>
  requires(!is_options<Fn> && !detail::are_few_values<Args...>) Task
      submit(Fn&& kernel, Args&&... args) {
    return pack({}, nullptr, std::forward<Fn>(kernel), std::forward<Args>(args)...);
  }
  template <class Fn, class... Args>
  requires(!detail::are_few_values<Args...>) Task
      submit(const TaskOptions& options, Fn&& kernel, Args&&... args) {
    return pack({}, &options, std::forward<Fn>(kernel), std::forward<Args>(args)...);
  }

  /// The same for a task without accesses, so that messages can name its line too.
  template <class Fn, class Arg1 = None, class Arg2 = None, class Arg3 = None, class Arg4 = None>
  requires(!is_options<Fn> && detail::are_few_values<Arg1, Arg2, Arg3, Arg4>) Task
      submit(Fn&& kernel, Arg1&& a = {}, Arg2&& b = {}, Arg3&& c = {}, Arg4&& d = {},
             Origin origin = Origin::here()) {
    return pack_given(origin, nullptr, std::forward<Fn>(kernel), std::forward<Arg1>(a),
                      std::forward<Arg2>(b), std::forward<Arg3>(c), std::forward<Arg4>(d));
  }
  template <class Fn, class Arg1 = None, class Arg2 = None, class Arg3 = None, class Arg4 = None>
  requires(detail::are_few_values<Arg1, Arg2, Arg3, Arg4>) Task
      submit(const TaskOptions& options, Fn&& kernel, Arg1&& a = {}, Arg2&& b = {}, Arg3&& c = {},
             Arg4&& d = {}, Origin origin = Origin::here()) {
    return pack_given(origin, &options, std::forward<Fn>(kernel), std::forward<Arg1>(a),
                      std::forward<Arg2>(b), std::forward<Arg3>(c), std::forward<Arg4>(d));
  }

  /// Gives the memory back to the program: all tasks are done, reductions are merged, and the
  /// program's buffers are current and free to change. Throws a TaskError if tasks failed.
  void wait();

  /// Like `wait()`, but data stays where it is, and the program must not touch its buffers.
  void drain();

  /// Waits until one task has finished. Throws a TaskError if it failed or was skipped.
  void wait(Task task);

  /// Waits for the earlier tasks on one handle, brings its value to the host, and holds up later
  /// tasks that conflict until the result goes. The access is `read()`, `write()` or `update()`.
  template <class T, bool Writable>
  [[nodiscard]] Scoped<T, Writable> acquire(Access<T, Writable> access) {
    return {*core_, access};
  }
  template <class T>
  Scoped<T, false> acquire(const Data<T>& data) {
    static_assert(detail::never<T>, "plait: say how the program uses the data, as in x.read()");
    return acquire(data.read());
  }

  [[nodiscard]] Group group();

  /// Skips tasks that have not started, and those that need their results. This is no failure:
  /// `wait()` does not throw for it. A group stays cancelled, for later members too.
  void cancel(Task task);
  void cancel(const Group& group);

  /// Calls `body`, and keeps the tasks that it submits from this thread instead of running them.
  /// Besides submitting, the body may make and cut handles. `after` can name only its own tasks.
  [[nodiscard]] Recording record(const std::function<void()>& body);

  /// Has the effect of submitting the recorded tasks, at a fraction of the cost. Each run of
  /// neighbouring tasks with the same implementations is placed as one, and fails as one.
  /// Returns a task that ends with the last of them.
  Task launch(const Recording& recording);

  [[nodiscard]] unsigned cpu_workers() const;

  /// A place of just these CPU workers. They are numbered from 0.
  [[nodiscard]] Place workers(std::vector<unsigned> which);
  /// The number of the CPU worker that calls, or -1 on any other thread.
  [[nodiscard]] int this_worker() const;

  /// Until `resume()`, no task starts that is not on its way to a device already. Pauses nest.
  void pause();
  void resume();

  /// Starts a back end's devices now, and returns how many this runtime has. Otherwise they start
  /// at the first task that needs them, or once they are predicted to earn back their start.
  unsigned start(const Backend& backend);

 private:
  friend detail::Core& detail::core_of(Runtime& runtime);
  friend Task detail::submit(Runtime& runtime, const detail::Submission& submission);
  friend class mpi::Communicator;

  template <class T, class View>
  Data<T> adopt(const View& view) {
    static_assert(std::is_trivially_copyable_v<View> && sizeof(View) <= max_view_bytes,
                  "plait: a view is trivially copyable and has at most max_view_bytes bytes");
    return Data<T>(adopt_view(detail::erased_layout<View>, &view));
  }

  template <class T, class View>
  Data<T> create(const View& shape, std::size_t rows, std::size_t cols, bool has_value = false) {
    using Element = detail::Element<T>;
    static_assert(detail::can_create<Element>, "plait: owned data needs a default constructor");
    if (cols != 0 && rows > PTRDIFF_MAX / sizeof(Element) / cols)
      detail::throw_error("the data is larger than the address space");
    return Data<T>(create_like(detail::erased_layout<View>, &shape, has_value));
  }

  template <class Fn, class Arg1, class Arg2, class Arg3, class Arg4>
  Task pack_given(Origin origin, const TaskOptions* options, Fn&& kernel, [[maybe_unused]] Arg1&& a,
                  [[maybe_unused]] Arg2&& b, [[maybe_unused]] Arg3&& c, [[maybe_unused]] Arg4&& d) {
    if constexpr (std::is_same_v<Arg1, None>)
      return pack(origin, options, std::forward<Fn>(kernel));
    else if constexpr (std::is_same_v<Arg2, None>)
      return pack(origin, options, std::forward<Fn>(kernel), std::forward<Arg1>(a));
    else if constexpr (std::is_same_v<Arg3, None>)
      return pack(origin, options, std::forward<Fn>(kernel), std::forward<Arg1>(a),
                  std::forward<Arg2>(b));
    else if constexpr (std::is_same_v<Arg4, None>)
      return pack(origin, options, std::forward<Fn>(kernel), std::forward<Arg1>(a),
                  std::forward<Arg2>(b), std::forward<Arg3>(c));
    else
      return pack(origin, options, std::forward<Fn>(kernel), std::forward<Arg1>(a),
                  std::forward<Arg2>(b), std::forward<Arg3>(c), std::forward<Arg4>(d));
  }

  template <class Fn, class... Args>
  Task pack(Origin origin, const TaskOptions* options, Fn&& kernel, Args&&... args) {
    using detail::Binding;
    using Closure = detail::Closure<decltype(detail::impls_of(std::forward<Fn>(kernel))),
                                    Binding<std::decay_t<Args>>...>;
    auto uses = room_for_uses(args...);
    [[maybe_unused]] detail::Use* end = uses.data();
    ((end = Binding<std::decay_t<Args>>::list(args, end)), ...);
    (detail::take_origin(origin, args), ...);

    std::string_view name;
    if constexpr (detail::is_kernel<std::decay_t<Fn>>) name = kernel.name;
    Closure closure{detail::impls_of(std::forward<Fn>(kernel)),
                    {Binding<std::decay_t<Args>>(std::forward<Args>(args))...}};
    return enter(
        {&detail::task_type<Closure>, &closure, {uses.data(), end}, name, options, origin});
  }

  template <class... Args>
  static auto room_for_uses(const Args&... args) {
    if constexpr ((detail::Binding<std::decay_t<const Args>>::is_list || ...)) {
      const auto count = []<class Arg>(const Arg& arg) -> std::size_t {
        if constexpr (detail::Binding<std::decay_t<const Arg>>::is_list) return arg.size();
        return 1;
      };
      return std::vector<detail::Use>((count(args) + ...));
    } else {
      return std::array<detail::Use, sizeof...(Args)>();
    }
  }

  detail::Handle adopt_view(const detail::ErasedLayout& layout, const void* view);
  detail::Handle create_like(const detail::ErasedLayout& layout, const void* shape, bool has_value);
  Task enter(const detail::Submission& submission);

  std::shared_ptr<detail::Core> core_;
};

inline Task detail::submit(Runtime& runtime, const Submission& submission) {
  return runtime.enter(submission);
}

}  // namespace plait
