#include <algorithm>

#include "base/misuse.hpp"
#include "data/dense.hpp"

namespace plait::starpu {
namespace {

/// Calls `link(field of the interface, field of the shape)` for all that the two share.
template <class Link, class SomeShape>
std::size_t pair_up(void* erased, SomeShape& shape, Link link) {
  const auto common = [&](auto& interface) -> auto& {
    link(interface.ptr, shape.ptr);
    link(interface.dev_handle, shape.dev_handle);
    link(interface.offset, shape.offset);
    link(interface.elemsize, shape.elemsize);
    if constexpr (requires { interface.allocsize; }) link(interface.allocsize, shape.allocsize);
    return interface;
  };
  const auto axes = [&](std::initializer_list<std::uint32_t*> sizes,
                        std::initializer_list<std::uint32_t*> strides) {
    std::size_t i = 0;
    for (std::uint32_t* size : sizes) link(*size, shape.sizes[i++]);
    i = 0;
    for (std::uint32_t* stride : strides) link(*stride, shape.strides[++i]);
    return sizes.size();
  };
  switch (id_of(erased)) {
    case STARPU_VOID_INTERFACE_ID:
      return 0;
    case STARPU_VARIABLE_INTERFACE_ID:
      common(*static_cast<starpu_variable_interface*>(erased));
      return 0;
    case STARPU_VECTOR_INTERFACE_ID:
      return axes({&common(*static_cast<starpu_vector_interface*>(erased)).nx}, {});
    case STARPU_MATRIX_INTERFACE_ID: {
      auto& m = common(*static_cast<starpu_matrix_interface*>(erased));
      return axes({&m.nx, &m.ny}, {&m.ld});
    }
    case STARPU_BLOCK_INTERFACE_ID: {
      auto& b = common(*static_cast<starpu_block_interface*>(erased));
      return axes({&b.nx, &b.ny, &b.nz}, {&b.ldy, &b.ldz});
    }
    case STARPU_TENSOR_INTERFACE_ID: {
      auto& t = common(*static_cast<starpu_tensor_interface*>(erased));
      return axes({&t.nx, &t.ny, &t.nz, &t.nt}, {&t.ldy, &t.ldz, &t.ldt});
    }
    case STARPU_NDIM_INTERFACE_ID: {
      auto& a = common(*static_cast<starpu_ndim_interface*>(erased));
      for (std::size_t i = 0; i < checked_dimensions("starpu_ndim_data_register", a.ndim); ++i) {
        link(a.nn[i], shape.sizes[i]);
        if (a.ldn != nullptr) link(a.ldn[i], shape.strides[i]);
      }
      return a.ndim;
    }
    default:
      misuse("starpu_data_register",
             "the id " + std::to_string(id_of(erased)) + " is not that of a dense interface");
  }
}

}  // namespace

std::size_t checked_dimensions(const char* call, std::size_t dimensions) {
  if (dimensions > Shape::most_dimensions)
    misuse(call, "data has at most " + std::to_string(Shape::most_dimensions) + " dimensions");
  return dimensions;
}

Shape::Shape(const void* interface) {
  strides[0] = 1;
  dimensions =
      pair_up(const_cast<void*>(interface), *this, [](auto& field, auto& own) { own = field; });
  allocsize = std::max(allocsize, bytes());
}

// Copies of an ndim interface share its arrays, so what stays the same is not written.
void Shape::store(void* interface) const {
  pair_up(interface, *this, [](auto& field, auto& own) {
    if (field != own) field = own;
  });
}

std::size_t Shape::bytes() const {
  std::size_t total = elemsize;
  for (std::size_t i = 0; i < dimensions; ++i) total *= sizes[i];
  return total;
}

void Shape::pack() {
  strides[0] = 1;
  for (std::size_t i = 1; i < dimensions; ++i) strides[i] = strides[i - 1] * sizes[i - 1];
}

void Shape::advance(std::size_t by) {
  if (ptr != 0) ptr += by;
  if (dev_handle != 0) offset += by;
}

void place_dense(void* interface, std::uintptr_t handle) {
  // A handle keeps the strides of a packed copy right behind the sizes.
  if (id_of(interface) == STARPU_NDIM_INTERFACE_ID) {
    auto& array = *static_cast<starpu_ndim_interface*>(interface);
    array.ldn = array.nn + array.ndim;
  }
  Shape shape(interface);
  shape.pack();
  shape.move_to(handle);
  shape.store(interface);
}

}  // namespace plait::starpu
