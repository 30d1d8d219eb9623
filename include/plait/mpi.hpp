// The same program on many MPI ranks. Link with plait::mpi.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <plait/build.hpp>
#include <plait/plait.hpp>

#if PLAIT_HAS_MPI
#include <mpi.h>
#endif

namespace plait {
namespace detail {

class Wire;
struct Membership;

template <class T>
Node* node_of(const Data<T>& data) {
  return data.read().use.node;
}

}  // namespace detail

namespace mpi {

/// What `owner` says of data that every rank keeps.
inline constexpr int every_rank = -1;

struct Options {
  /// Bytes of other ranks' data that a rank keeps for later tasks, at most. The smallest value of
  /// any rank counts. 0: an eighth of the rank's share of main memory, up to 1 GiB.
  std::size_t cache = 0;
};

/// Gives the owner of part `index` of `parts`.
using Distribution = std::function<int(std::size_t index, std::size_t parts, int ranks)>;

/// Each rank gets one run of neighbouring parts.
inline int block(std::size_t index, std::size_t parts, int ranks) {
  return static_cast<int>(index * static_cast<std::size_t>(ranks) / parts);
}

/// The ranks take turns, and get `run` neighbouring parts in each.
Distribution block_cyclic(std::size_t run = 1);

/// The ranks as a matrix, row by row. The default is as square as their number allows.
struct Grid {
  int rows = 0;
  int cols = 0;
};

class Runtime;

/// A set of ranks that share data. All of them make the same calls in the same order, from one
/// thread at a time, except for `send` and `receive`. No call but `wait` waits for a transfer.
class Communicator {
 public:
#if PLAIT_HAS_MPI
  /// Plait talks on a duplicate of `ranks`, so the program's own messages never meet its.
  Communicator(Runtime& rt, MPI_Comm ranks, const Options& options = {});
#endif
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  /// Waits for this rank's tasks. Each handle then is local, with a value on its owner only.
  ~Communicator();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  /// Makes `rank` the owner. If the data had another, its value migrates.
  template <class T>
  Data<T> own(Data<T> data, int rank) {
    give(detail::node_of(data), rank, false);
    return data;
  }

  /// Registers memory that only `owner` has. The other ranks give a view of the same shape, whose
  /// pointers are not used.
  template <HasLayout View>
  Data<View> data(int owner, View view) {
    static_assert(!Converted<View>,
                  "plait: data with another form on devices must be registered on every rank");
    check_rank(owner);
    Data<View> made = owner == rank_
                          ? rt_.data(view)
                          : Data<View>(rt_.create_like(detail::erased_layout<View>, &view, false));
    give(detail::node_of(made), owner, true);
    return made;
  }

  /// Tiles that the runtime owns, each in memory of its own, dealt out as by `distribute`.
  template <class T>
  Tiles<T> tiles(std::size_t rows, std::size_t cols, std::size_t tile_rows, std::size_t tile_cols,
                 Grid grid = {}) {
    if (tile_rows == 0 || tile_cols == 0) detail::throw_error("tiles() needs a size above zero");
    grid = completed(grid);
    const detail::Tiling tiling{rows, cols, tile_rows, tile_cols};
    const auto make = [this](auto /*i*/, auto /*j*/, auto height, auto width) {
      return rt_.matrix<T>(height, width);
    };
    Tiles<T> all(tiling.list(make), tiling.down(), tiling.across());
    distribute(all, grid);
    return all;
  }

  /// Gives each of a sequence of handles an owner.
  template <class Parts>
  void distribute(const Parts& parts, const Distribution& how) {
    const auto count = static_cast<std::size_t>(parts.end() - parts.begin());
    std::size_t index = 0;
    for (const auto& part : parts) own(part, how(index++, count, size_));
  }

  template <class T>
  void distribute(const Data<T>& /*whole*/, const Distribution& /*how*/) {
    static_assert(detail::never<T>,
                  "plait: distribute() takes parts, such as x.split(8); own() takes one handle");
  }

  /// Block-cyclic in two dimensions: tile (i, j) goes to the grid's (i % rows, j % cols).
  template <class T>
  void distribute(const Tiles<T>& tiles, Grid grid = {}) {
    grid = completed(grid);
    const auto rows = static_cast<std::size_t>(grid.rows);
    const auto cols = static_cast<std::size_t>(grid.cols);
    for (std::size_t j = 0; j < tiles.cols(); ++j)
      for (std::size_t i = 0; i < tiles.rows(); ++i)
        own(tiles(i, j), static_cast<int>(i % rows * cols + j % cols));
  }

  /// Sends the value to every rank. From here on the data and its parts have no owner.
  template <class T>
  void replicate(const Data<T>& data) {
    give(detail::node_of(data), every_rank, false);
  }

  /// The owner of the data or of what it is a part of, else `every_rank`. A single rank owns all.
  template <class T>
  [[nodiscard]] int owner(const Data<T>& data) const {
    return owner_of(detail::node_of(data));
  }

  /// For `TaskOptions::at`: a rank, or the present owner of some data.
  [[nodiscard]] Rank at(int rank) const;
  template <class T>
  [[nodiscard]] Rank at(const Data<T>& data) const {
    return at_owner(detail::node_of(data));
  }

  /// Brings the value of the data, or of its distributed parts, to `root`. The owners stay.
  template <class T>
  void gather(const Data<T>& data, int root) {
    check_rank(root);
    bring(detail::node_of(data), root);
  }

  /// The reverse: what `root` has becomes the value, and goes to the owners. Data without an owner
  /// goes to every rank.
  template <class T>
  void scatter(const Data<T>& data, int root) {
    impose(detail::node_of(data), root);
  }

  /// Brings the value to every rank. With a `root`, that is what the root has.
  template <class T>
  void broadcast(const Data<T>& data, std::optional<int> root = {}) {
    if (root) scatter(data, *root);
    bring(detail::node_of(data), every_rank);
  }

  /// A task that reads or writes data without an owner, and that only the two ranks submit. Without
  /// a tag, sends and receives pair up in submission order; with one, as they become ready.
  template <class T>
  Task send(const Data<T>& data, int to, std::optional<std::uint64_t> tag = {}) {
    return exchange(data.read().use, to, tag);
  }
  template <class T>
  Task receive(const Data<T>& data, int from, std::optional<std::uint64_t> tag = {}) {
    return exchange(data.write().use, from, tag);
  }

  /// Like the runtime's `wait()`, but only this communicator's ranks take part.
  void wait();

 private:
  friend class Runtime;
  Communicator(Runtime& rt, std::unique_ptr<detail::Wire> wire, const Options& options);

  void check_rank(int rank) const;
  [[nodiscard]] Grid completed(Grid grid) const;
  void give(detail::Node* node, int rank, bool has_value_there);
  [[nodiscard]] int owner_of(detail::Node* node) const;
  [[nodiscard]] Rank at_owner(detail::Node* node) const;
  void bring(detail::Node* node, int rank);
  void impose(detail::Node* node, int root);
  Task exchange(detail::Use use, int peer, std::optional<std::uint64_t> tag);

  plait::Runtime& rt_;
  int rank_ = 0;
  int size_ = 1;
  std::shared_ptr<detail::Membership> membership_;
};

/// A runtime that is one rank of a job. It initialises MPI unless the program has, and takes its
/// share of the machine's cores and GPUs. Making and ending one is collective.
///
/// Once data has an owner, `wait()` and `drain()` are collective too, and throw on every rank if a
/// task failed on any. So is `acquire()` of such data, which gives every rank the value.
class Runtime : public plait::Runtime {
 public:
  explicit Runtime(const Config& config = {}, const Options& options = {});
#if PLAIT_HAS_MPI
  /// For a job in which only `ranks` use Plait.
  explicit Runtime(MPI_Comm ranks, const Config& config = {}, const Options& options = {});
#endif
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  /// All of the runtime's ranks.
  [[nodiscard]] Communicator& world() { return world_; }

 private:
  Runtime(std::unique_ptr<detail::Wire> wire, const Config& config, const Options& options);

  Communicator world_;
};

}  // namespace mpi
}  // namespace plait
