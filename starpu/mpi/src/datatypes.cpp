#include "datatypes.hpp"

#include <climits>
#include <functional>
#include <map>
#include <mutex>

#include "data/datum.hpp"
#include "mpi/wire.hpp"

namespace plait::starpu::mpi {
namespace {

struct Maker {
  std::function<int(starpu_data_handle_t, unsigned, MPI_Datatype*)> allocate;
  starpu_mpi_datatype_free_func_t release = nullptr;
};

/// By interface, and guarded by `Wire::lock`.
std::map<int, Maker> makers;

/// One that cannot allocate takes the interface's maker away.
int set_maker(const char* call, int id, Maker maker) {
  if (id < STARPU_MAX_INTERFACE_ID) misuse(call, "a predefined interface keeps its own datatype");
  const std::lock_guard lock(detail::Wire::lock);
  makers[id] = std::move(maker);
  return 0;
}

starpu_data_interface_id interface_of(const char* call, starpu_data_handle_t handle) {
  return datum(call, handle).ops->interfaceid;
}

}  // namespace

Datatype::Datatype(const char* call, starpu_data_handle_t handle) {
  const auto found = makers.find(handle->ops->interfaceid);
  if (found == makers.end() || !found->second.allocate) return;
  MPI_Datatype made = MPI_DATATYPE_NULL;
  if (found->second.allocate(handle, STARPU_MAIN_RAM, &made) == -1) return;
  if (made == MPI_DATATYPE_NULL) misuse(call, "the program's function has made no datatype");
  type_ = made;
  release_ = found->second.release;
  memory_ = starpu_data_handle_to_pointer(handle, STARPU_MAIN_RAM);
  MPI_Count size = 0;
  MPI_Type_size_x(type_, &size);
  if (size > INT_MAX) misuse(call, "a datatype holds at most 2 GiB; let the interface pack it");
  size_ = static_cast<std::size_t>(size);
}

Datatype::~Datatype() {
  if (release_ != nullptr) release_(&type_);
}

std::size_t Datatype::packed_size() const {
  int bytes = 0;
  MPI_Pack_size(1, type_, MPI_COMM_WORLD, &bytes);
  return static_cast<std::size_t>(bytes);
}

std::size_t Datatype::pack(std::span<std::byte> out) const {
  int position = 0;
  if (size_ != 0)
    MPI_Pack(memory_, 1, type_, out.data(), static_cast<int>(out.size()), &position,
             MPI_COMM_WORLD);
  return static_cast<std::size_t>(position);
}

void Datatype::unpack(std::span<const std::byte> in) const {
  int position = 0;
  if (size_ != 0)
    MPI_Unpack(in.data(), static_cast<int>(in.size()), &position, memory_, 1, type_,
               MPI_COMM_WORLD);
}

}  // namespace plait::starpu::mpi

using namespace plait::starpu::mpi;

int starpu_mpi_interface_datatype_register(starpu_data_interface_id id,
                                           starpu_mpi_datatype_allocate_func_t allocate,
                                           starpu_mpi_datatype_free_func_t release) {
  Maker maker{{}, release};
  if (allocate != nullptr)
    maker.allocate = [=](auto handle, unsigned, auto type) { return allocate(handle, type); };
  return set_maker("starpu_mpi_datatype_register", id, std::move(maker));
}

int starpu_mpi_interface_datatype_node_register(starpu_data_interface_id id,
                                                starpu_mpi_datatype_node_allocate_func_t allocate,
                                                starpu_mpi_datatype_free_func_t release) {
  return set_maker("starpu_mpi_datatype_node_register", id, {allocate, release});
}

int starpu_mpi_interface_datatype_unregister(starpu_data_interface_id id) {
  return set_maker("starpu_mpi_datatype_unregister", id, {});
}

int starpu_mpi_datatype_register(starpu_data_handle_t handle,
                                 starpu_mpi_datatype_allocate_func_t allocate,
                                 starpu_mpi_datatype_free_func_t release) {
  return starpu_mpi_interface_datatype_register(interface_of(__func__, handle), allocate, release);
}

int starpu_mpi_datatype_node_register(starpu_data_handle_t handle,
                                      starpu_mpi_datatype_node_allocate_func_t allocate,
                                      starpu_mpi_datatype_free_func_t release) {
  return starpu_mpi_interface_datatype_node_register(interface_of(__func__, handle), allocate,
                                                     release);
}

int starpu_mpi_datatype_unregister(starpu_data_handle_t handle) {
  return starpu_mpi_interface_datatype_unregister(interface_of(__func__, handle));
}
