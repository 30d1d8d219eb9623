// What the dense interfaces have in common: void, variable, vector, matrix, block, tensor, ndim.
#pragma once

#include <starpu.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

namespace plait::starpu {

/// Any dense interface. Strides count elements.
struct Shape {
  static constexpr std::size_t most_dimensions = 16;

  /// The interface's `id` says which it is.
  explicit Shape(const void* interface);
  /// Into an interface of the kind that its `id` names. That of ndim must have its arrays.
  void store(void* interface) const;

  /// Without the gaps.
  [[nodiscard]] std::size_t bytes() const;
  /// Closes the gaps.
  void pack();
  void move_to(std::uintptr_t handle) {
    ptr = dev_handle = handle;
    offset = 0;
  }
  void advance(std::size_t bytes);

  std::uintptr_t ptr = 0;
  std::uintptr_t dev_handle = 0;
  std::size_t offset = 0;
  std::size_t elemsize = 0;
  std::size_t allocsize = 0;  ///< At least `bytes()`.
  std::size_t dimensions = 0;
  std::array<std::uint32_t, most_dimensions> sizes{};
  std::array<std::uint32_t, most_dimensions> strides{};
};

/// The ids, by the word that stands for the interface in StarPU's names.
namespace ids {

inline constexpr auto variable = STARPU_VARIABLE_INTERFACE_ID;
inline constexpr auto vector = STARPU_VECTOR_INTERFACE_ID;
inline constexpr auto matrix = STARPU_MATRIX_INTERFACE_ID;
inline constexpr auto block = STARPU_BLOCK_INTERFACE_ID;
inline constexpr auto tensor = STARPU_TENSOR_INTERFACE_ID;
inline constexpr auto ndim = STARPU_NDIM_INTERFACE_ID;
inline constexpr auto csr = STARPU_CSR_INTERFACE_ID;
inline constexpr auto bcsr = STARPU_BCSR_INTERFACE_ID;

}  // namespace ids

inline starpu_data_interface_id id_of(const void* interface) {
  return *static_cast<const starpu_data_interface_id*>(interface);
}

std::size_t checked_dimensions(const char* call, std::size_t dimensions);

/// Whether these are the operations of a dense interface, or a copy that allocates as they do.
bool is_dense(const starpu_data_interface_ops& ops);

/// Makes a handle's interface that of a packed copy at `handle`.
void place_dense(void* interface, std::uintptr_t handle);

int copy_dense(void* from, unsigned from_node, void* to, unsigned to_node, void* async_data);

}  // namespace plait::starpu
