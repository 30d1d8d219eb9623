// The filters of dense data. Each cuts or picks along one dimension of a Shape.
#include <algorithm>
#include <numeric>

#include "base/memory.hpp"
#include "data/dense.hpp"

using namespace plait::starpu;

namespace {

using Operations = starpu_data_interface_ops*;

/// One call of a filter. The shape starts as the father's and ends as the child's.
class Cut {
 public:
  Cut(const char* call, starpu_data_interface_id kind, void* father, const starpu_data_filter& f,
      unsigned id, unsigned parts)
      : call_(call), shape_(checked(call, kind, father)), filter_(f), id_(id), parts_(parts) {}

  /// For ndim, the dimension that the filter names.
  [[nodiscard]] std::size_t named() const { return shape_.dimensions > 1 ? filter_.filter_arg : 0; }

  Cut& evenly(std::size_t dimension, std::size_t shadow = 0) {
    const std::size_t length = size(dimension);
    if (2 * shadow > length || parts_ > length - 2 * shadow)
      misuse(call_, "it cannot make " + std::to_string(parts_) + " parts of " +
                        std::to_string(length) + " elements");
    unsigned count = 0;
    std::size_t first = 0;
    starpu_filter_nparts_compute_chunk_size_and_offset(static_cast<unsigned>(length - 2 * shadow),
                                                       parts_, 1, id_, 1, &count, &first);
    return narrow(dimension, first, count + 2 * shadow);
  }
  Cut& with_shadow(std::size_t dimension) { return evenly(dimension, number()); }

  template <class Length>
  Cut& by_list() {
    const auto* const lengths = static_cast<const Length*>(filter_.filter_arg_ptr);
    if (lengths == nullptr) misuse(call_, "filter_arg_ptr must point to the lengths");
    return narrow(0, std::accumulate(lengths, lengths + id_, 0LL), lengths[id_]);
  }

  Cut& in_two() {
    if (id_ > 1) misuse(call_, "it makes two parts");
    const std::size_t first = filter_.filter_arg;
    return id_ == 0 ? narrow(0, 0, first) : narrow(0, first, size(0) - first);
  }

  Cut& slice(std::size_t dimension) { return drop(dimension, number() + id_); }

  Cut& element() {
    const auto* const position = static_cast<const std::uint32_t*>(filter_.filter_arg_ptr);
    if (position == nullptr) misuse(call_, "filter_arg_ptr must point to the coordinates");
    for (std::size_t i = shape_.dimensions; i-- > 0;) drop(i, position[i]);
    return *this;
  }

  Cut& whole() { return *this; }

  void into(starpu_data_interface_id kind, void* child) {
    constexpr std::array by_dimensions{ids::variable, ids::vector, ids::matrix, ids::block,
                                       ids::tensor};
    if (kind != ids::ndim && (shape_.dimensions >= by_dimensions.size() ||
                              by_dimensions[shape_.dimensions] != kind || shape_.strides[0] != 1))
      misuse(call_, "the data has other dimensions than this filter is for");
    *static_cast<starpu_data_interface_id*>(child) = kind;
    if (kind == ids::ndim) {
      // As from any filter, the arrays come from malloc, and the handle frees them.
      auto& array = *static_cast<starpu_ndim_interface*>(child);
      array.ndim = shape_.dimensions;
      array.nn = allocate_copy(shape_.sizes.data(), array.ndim);
      array.ldn = allocate_copy(shape_.strides.data(), array.ndim);
    }
    shape_.allocsize = shape_.bytes();
    shape_.store(child);
  }

 private:
  static void* checked(const char* call, starpu_data_interface_id kind, void* father) {
    if (id_of(father) != kind) misuse(call, "the data has another interface than this filter cuts");
    return father;
  }

  [[nodiscard]] std::size_t number() const {
    return reinterpret_cast<std::uintptr_t>(filter_.filter_arg_ptr);
  }

  [[nodiscard]] std::size_t size(std::size_t dimension) const {
    if (dimension >= shape_.dimensions)
      misuse(call_, "the data has no dimension " + std::to_string(dimension));
    return shape_.sizes[dimension];
  }

  Cut& narrow(std::size_t dimension, std::size_t first, std::size_t count) {
    if (first > size(dimension) || count > size(dimension) - first)
      misuse(call_, "part " + std::to_string(id_) + " reaches outside the data");
    shape_.advance(first * shape_.strides[dimension] * shape_.elemsize);
    shape_.sizes[dimension] = static_cast<std::uint32_t>(count);
    return *this;
  }

  Cut& drop(std::size_t dimension, std::size_t position) {
    narrow(dimension, position, 1);
    for (auto* array : {&shape_.sizes, &shape_.strides})
      std::copy(array->begin() + dimension + 1, array->end(), array->begin() + dimension);
    if (--shape_.dimensions == 0) shape_.strides[0] = 1;
    return *this;
  }

  const char* call_;
  Shape shape_;
  const starpu_data_filter& filter_;
  unsigned id_;
  unsigned parts_;
};

}  // namespace

void starpu_filter_nparts_compute_chunk_size_and_offset(unsigned n, unsigned nparts,
                                                        size_t elemsize, unsigned id,
                                                        unsigned blocksize, unsigned* chunk_size,
                                                        size_t* offset) {
  if (nparts == 0) misuse(__func__, "there must be a part");
  const unsigned longer = n % nparts;
  *chunk_size = n / nparts + (id < longer ? 1 : 0);
  if (offset != nullptr)
    *offset = (std::size_t{id} * (n / nparts) + std::min(id, longer)) * blocksize * elemsize;
}

#define FILTER(kind, name, how, child_kind)                                            \
  void starpu_##kind##_filter_##name(void* father, void* child, starpu_data_filter* f, \
                                     unsigned id, unsigned nparts) {                   \
    Cut cut(__func__, ids::kind, father, *f, id, nparts);                              \
    cut.how.into(ids::child_kind, child);                                              \
  }
#define CHILD_OPS(kind, verb, child_kind)                                                  \
  Operations starpu_##kind##_filter_##verb##_##child_kind##_child_ops(starpu_data_filter*, \
                                                                      unsigned) {          \
    return &starpu_interface_##child_kind##_ops;                                           \
  }
#define BLOCKS(kind, name, dimension)         \
  FILTER(kind, name, evenly(dimension), kind) \
  FILTER(kind, name##_shadow, with_shadow(dimension), kind)
#define ELEMENT(kind) \
  FILTER(kind, pick_variable, element(), variable) CHILD_OPS(kind, pick, variable)
#define NDIM_AS(child_kind, dimensions)                                        \
  FILTER(ndim, to_##child_kind, evenly(cut.named()), child_kind)               \
  FILTER(ndim, dimensions##_pick_##child_kind, slice(cut.named()), child_kind) \
  CHILD_OPS(ndim, to, child_kind) CHILD_OPS(ndim, pick, child_kind)

// clang-format off
BLOCKS(vector, block, 0)
FILTER(vector, list, by_list<std::uint32_t>(), vector)
FILTER(vector, list_long, by_list<long>(), vector)
FILTER(vector, divide_in_2, in_two(), vector)
FILTER(vector, pick_variable, slice(0), variable) CHILD_OPS(vector, pick, variable)

BLOCKS(matrix, block, 0) BLOCKS(matrix, vertical_block, 1) ELEMENT(matrix)
FILTER(matrix, pick_vector_y, slice(1), vector) CHILD_OPS(matrix, pick, vector)

BLOCKS(block, block, 0) BLOCKS(block, vertical_block, 1) BLOCKS(block, depth_block, 2)
FILTER(block, pick_matrix_y, slice(1), matrix)
FILTER(block, pick_matrix_z, slice(2), matrix) CHILD_OPS(block, pick, matrix) ELEMENT(block)

BLOCKS(tensor, block, 0) BLOCKS(tensor, vertical_block, 1) BLOCKS(tensor, depth_block, 2)
BLOCKS(tensor, time_block, 3) ELEMENT(tensor)
FILTER(tensor, pick_block_y, slice(1), block)
FILTER(tensor, pick_block_z, slice(2), block)
FILTER(tensor, pick_block_t, slice(3), block) CHILD_OPS(tensor, pick, block)

BLOCKS(ndim, block, cut.named()) ELEMENT(ndim)
NDIM_AS(vector, 2d) NDIM_AS(matrix, 3d) NDIM_AS(block, 4d) NDIM_AS(tensor, 5d)
FILTER(ndim, pick_ndim, slice(cut.named()), ndim)
FILTER(ndim, 1d_pick_variable, slice(0), variable)
FILTER(ndim, to_variable, whole(), variable) CHILD_OPS(ndim, to, variable)
    // clang-format on
