#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <plait/access.hpp>
#include <plait/detail/handle.hpp>
#include <plait/detail/tiling.hpp>

namespace plait {

template <class T>
class Tiles;

/// A cheap, copyable handle to a variable (`Data<double>`), a vector (`Data<std::span<float>>`)
/// or a matrix (`Data<MatrixView<double>>`).
///
/// When the last copy of a handle over the program's memory goes, it waits for its tasks and
/// writes the value back. Dropping a part, or data that the runtime owns, does not block. Parts
/// that outlive their whole take over its duty: the last of them waits. A copy in a task's closure
/// counts too, but cannot wait: with one of those, call `wait()` before you free the memory.
template <class T>
class Data {
  using View = detail::ViewOf<T>;
  using Element = detail::Element<T>;
  static constexpr bool is_vector = std::is_same_v<T, std::span<Element>>;
  static constexpr bool is_matrix = std::is_same_v<T, MatrixView<Element>>;

 public:
  /// An empty handle, to assign to.
  Data() = default;
  explicit Data(detail::Handle handle) noexcept : handle_(std::move(handle)) {}

  [[nodiscard]] Access<T, false> read(Origin origin = Origin::here()) const {
    return {{handle_.node(), Mode::read}, origin};
  }
  [[nodiscard]] Access<T, true> write(Origin origin = Origin::here()) const {
    return access(Mode::write, origin);
  }
  [[nodiscard]] Access<T, true> update(Origin origin = Origin::here()) const {
    return access(Mode::update, origin);
  }
  [[nodiscard]] Access<T, true> commute(Origin origin = Origin::here()) const {
    return access(Mode::commute, origin);
  }
  [[nodiscard]] Access<T, true> reduce(Origin origin = Origin::here()) const {
    return access(Mode::reduce, origin);
  }
  [[nodiscard]] Access<T, true> scratch(Origin origin = Origin::here()) const {
    static_assert(detail::can_create<Element>, "plait: scratch() needs a default constructor");
    return access(Mode::scratch, origin);
  }

  /// For a mode that is known only at run time. The kernel gets a mutable view even for a read.
  [[nodiscard]] Access<T, true> access(Mode mode, Origin origin = Origin::here()) const {
    static_assert(!std::is_const_v<Element>, "plait: const data can only be read()");
    return {{handle_.node(), mode}, origin};
  }

  /// Sets what `reduce()` means: private copies start as `identity`, and `combine(a, b)` returns
  /// the merge of two values. Vectors and matrices reduce element by element; parts inherit it.
  template <class Combine>
  const Data& reduce_with(const std::remove_const_t<Element>& identity, Combine combine) const {
    static_assert(std::is_invocable_r_v<Element, const Combine&, Element, const Element&>,
                  "plait: reduce_with needs a function that takes two values and returns one");
    static_assert(detail::can_create<Element>, "plait: reduce_with needs a default constructor");
    handle_.set_reducer(std::make_shared<Elementwise<Combine>>(identity, std::move(combine)));
    return *this;
  }

  /// The same for any layout: `start(view)` fills a private copy with the identity, and
  /// `merge(into, from)` adds one view to another. A variable comes as a reference.
  template <class Start, class Merge>
  const Data& reduce_by(Start start, Merge merge) const {
    struct Whole final : detail::Reducer {
      Whole(Start first, Merge second) : starter(std::move(first)), merger(std::move(second)) {}
      void start(const void* view) const override {
        starter(detail::argument<T, true, false>(view));
      }
      void merge(const void* into, const void* from) const override {
        merger(detail::argument<T, true, false>(into), detail::argument<T, false, false>(from));
      }
      Start starter;
      Merge merger;
    };
    static_assert(detail::can_create<Element>, "plait: reduce_by needs a default constructor");
    handle_.set_reducer(std::make_shared<Whole>(std::move(start), std::move(merge)));
    return *this;
  }

  /// Starts to bring the value, as it is at this point in submission order, to a place.
  void prefetch(Place place) const {
    static_assert(std::is_trivially_copyable_v<Element>,
                  "plait: only trivially copyable data can go to a device");
    handle_.prefetch(place);
  }

  /// Gives the handle a name for error messages.
  const Data& named(std::string_view name) const {
    handle_.set_name(name);
    return *this;
  }
  [[nodiscard]] std::string name() const { return handle_.name(); }

  /// Discards the value: from here on in submission order, a write must precede any read.
  void invalidate() const { handle_.invalidate(); }

  explicit operator bool() const noexcept { return handle_.node() != nullptr; }

  [[nodiscard]] std::size_t size() const requires is_vector { return view().size(); }
  [[nodiscard]] std::size_t rows() const requires is_matrix { return view().rows; }
  [[nodiscard]] std::size_t cols() const requires is_matrix { return view().cols; }

  /// Cuts a vector into `count` parts; the first `size() % count` have one element more.
  /// Parts and whole can be used in any order. The same cut gives the same parts again.
  [[nodiscard]] std::vector<Data> split(std::size_t count) const requires is_vector {
    if (count == 0) detail::throw_error("split() needs at least one part");
    const View whole = view();
    std::vector<View> parts(count);
    std::size_t first = 0;
    for (std::size_t i = 0; i < count; ++i) {
      parts[i] = whole.subspan(first, whole.size() / count + (i < whole.size() % count ? 1 : 0));
      first += parts[i].size();
    }
    return cut(parts, true);
  }

  template <class Never = T>
  std::vector<Data> split(std::size_t /*count*/) const requires(!is_vector) {
    static_assert(
        !std::is_same_v<Never, T>,
        "plait: split() needs a vector, as from rt.data(std::span(values)); a matrix has tile()");
    return {};
  }

  /// Cuts a matrix into tiles of the given size; those at the far edges may be smaller.
  [[nodiscard]] Tiles<Element> tile(std::size_t tile_rows,
                                    std::size_t tile_cols) const requires is_matrix {
    if (tile_rows == 0 || tile_cols == 0) detail::throw_error("tile() needs a size above zero");
    const View whole = view();
    const detail::Tiling tiling{whole.rows, whole.cols, tile_rows, tile_cols};
    const auto parts = tiling.list([&](auto i, auto j, auto rows, auto cols) {
      return View(&whole(i, j), rows, cols, whole.ld);
    });
    return {cut(parts, true), tiling.down(), tiling.across()};
  }

  /// Cuts the data in a way of your own. The views lie within `view()` and do not overlap; they
  /// need not cover it.
  [[nodiscard]] std::vector<Data> partition(const std::vector<View>& views) const {
    static_assert(!Converted<View>, "plait: data with another form on devices cannot be cut");
    return cut(views, false);
  }

  /// The shape, and the address in main memory. Only tasks and scoped accesses may follow that.
  [[nodiscard]] View view() const { return *static_cast<const View*>(handle_.host_view()); }

 private:
  template <class Combine>
  struct Elementwise final : detail::Reducer {
    Elementwise(const Element& first, Combine function)
        : identity(first), combine(std::move(function)) {}

    /// Calls `visit` with corresponding elements. A layout gives them as one matrix or as a stack.
    template <class Visit, class... Others>
    static void each(Visit visit, const View& view, const Others&... others) {
      using Form = Layout<View>;
      const auto in_plane = [&](const auto& first, const auto&... rest) {
        for (std::size_t j = 0; j < first.cols; ++j)
          for (std::size_t i = 0; i < first.rows; ++i) visit(first(i, j), rest(i, j)...);
      };
      if constexpr (requires { Form::planes(view); }) {
        for (std::size_t k = 0; k < Form::planes(view); ++k)
          in_plane(Form::elements(view, k), Form::elements(others, k)...);
      } else {
        in_plane(Form::elements(view), Form::elements(others)...);
      }
    }
    void start(const void* view) const override {
      each([&](Element& element) { element = identity; }, *static_cast<const View*>(view));
    }
    void merge(const void* into, const void* from) const override {
      const auto add = [&](Element& a, const Element& b) {
        auto merged = static_cast<Element>(combine(std::move(a), b));
        a = std::move(merged);
      };
      each(add, *static_cast<const View*>(into), *static_cast<const View*>(from));
    }

    Element identity;
    Combine combine;
  };

  [[nodiscard]] std::vector<Data> cut(const std::vector<View>& views, bool known_good) const {
    std::vector<Data> parts;
    parts.reserve(views.size());
    for (auto& part : handle_.partition(views.data(), views.size(), known_good))
      parts.emplace_back(std::move(part));
    return parts;
  }

  detail::Handle handle_;
};

template <class T>
using Vector = Data<std::span<T>>;
template <class T>
using Matrix = Data<MatrixView<T>>;

/// The tiles of a matrix. Iteration goes column by column.
template <class T>
class Tiles {
 public:
  Tiles() = default;
  Tiles(std::vector<Matrix<T>> tiles, std::size_t rows, std::size_t cols)
      : tiles_(std::move(tiles)), rows_(rows), cols_(cols) {}

  const Matrix<T>& operator()(std::size_t i, std::size_t j) const {
    if (i >= rows_ || j >= cols_) detail::throw_error("the tile index is out of range");
    return tiles_[i + j * rows_];
  }
  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t cols() const { return cols_; }
  [[nodiscard]] auto begin() const { return tiles_.begin(); }
  [[nodiscard]] auto end() const { return tiles_.end(); }

 private:
  std::vector<Matrix<T>> tiles_;
  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
};

}  // namespace plait
