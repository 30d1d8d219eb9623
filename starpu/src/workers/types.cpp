#include <algorithm>
#include <string>
#include <string_view>

#include "base/state.hpp"

namespace plait::starpu {
namespace {

struct Type {
  starpu_worker_archtype worker;
  starpu_node_kind memory;
  const char* name;
  const char* in_variables;
};

constexpr Type types[] = {
    {STARPU_CPU_WORKER, STARPU_CPU_RAM, "CPU", "CPU"},
    {STARPU_CUDA_WORKER, STARPU_CUDA_RAM, "CUDA", "CUDA"},
    {STARPU_OPENCL_WORKER, STARPU_OPENCL_RAM, "OpenCL", "OPENCL"},
    {STARPU_MAX_FPGA_WORKER, STARPU_MAX_FPGA_RAM, "FPGA", "MAX_FPGA"},
    {STARPU_MPI_MS_WORKER, STARPU_MPI_MS_RAM, "MPI_MS", "MPI_MS"},
    {STARPU_TCPIP_MS_WORKER, STARPU_TCPIP_MS_RAM, "TCPIP_MS", "TCPIP_MS"},
    {STARPU_HIP_WORKER, STARPU_HIP_RAM, "HIP", "HIP"},
};

template <class Key, class Field>
const Type* find_type(const Key& key, Field field) {
  const Type* const found = std::ranges::find(types, key, field);
  return found == std::end(types) ? nullptr : found;
}

}  // namespace
}  // namespace plait::starpu

using namespace plait::starpu;

unsigned starpu_worker_archtype_is_valid(starpu_worker_archtype type) {
  return find_type(type, &Type::worker) != nullptr ? 1 : 0;
}

starpu_worker_archtype starpu_arch_mask_to_worker_archtype(unsigned mask) {
  const Type* const type =
      find_type(mask, [](const Type& one) { return STARPU_WORKER_TO_MASK(one.worker); });
  if (type == nullptr) misuse(__func__, std::to_string(mask) + " is not the bit of one type");
  return type->worker;
}

const char* starpu_worker_get_type_as_string(starpu_worker_archtype type) {
  const Type* const known = find_type(type, &Type::worker);
  return known != nullptr ? known->name : "unknown";
}

const char* starpu_worker_get_type_as_env_var(starpu_worker_archtype type) {
  const Type* const known = find_type(type, &Type::worker);
  return known != nullptr ? known->in_variables : "UNKNOWN";
}

starpu_worker_archtype starpu_worker_get_type_from_string(const char* name) {
  const Type* const known = find_type(std::string_view(name), &Type::name);
  return known != nullptr ? known->worker : STARPU_UNKNOWN_WORKER;
}

starpu_node_kind starpu_worker_get_memory_node_kind(starpu_worker_archtype type) {
  const Type* const known = find_type(type, &Type::worker);
  if (known == nullptr) misuse(__func__, std::to_string(type) + " is no type of worker");
  return known->memory;
}

starpu_worker_archtype starpu_memory_node_get_worker_archtype(starpu_node_kind kind) {
  const Type* const known = find_type(kind, &Type::memory);
  if (known == nullptr) misuse(__func__, "no worker has memory of kind " + std::to_string(kind));
  return known->worker;
}
