#pragma once

#include <starpu_mpi.h>

#include <cstddef>
#include <span>

namespace plait::starpu::mpi {

/// The MPI datatype that the program gives for a handle, if any. Only under `Wire::lock`.
class Datatype {
 public:
  Datatype(const char* call, starpu_data_handle_t handle);
  Datatype(const Datatype&) = delete;
  Datatype& operator=(const Datatype&) = delete;
  ~Datatype();

  explicit operator bool() const { return type_ != MPI_DATATYPE_NULL; }

  [[nodiscard]] std::size_t size() const { return size_; }
  /// At most.
  [[nodiscard]] std::size_t packed_size() const;
  /// Returns how much it has used.
  [[nodiscard]] std::size_t pack(std::span<std::byte> out) const;
  void unpack(std::span<const std::byte> in) const;

 private:
  MPI_Datatype type_ = MPI_DATATYPE_NULL;
  starpu_mpi_datatype_free_func_t release_ = nullptr;
  void* memory_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace plait::starpu::mpi
