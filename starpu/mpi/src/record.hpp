#pragma once

#include <starpu_mpi.h>

#include <atomic>
#include <cstdint>
#include <map>
#include <vector>

#include "data/access.hpp"
#include "groups.hpp"

namespace plait::starpu::mpi {

inline constexpr int nobody = -1;
inline constexpr starpu_mpi_tag_t no_tag = -1;

/// What this rank knows of a handle among the ranks. Several threads may insert tasks that read it.
struct Record {
  Record(int ranks, std::uint64_t serial) : sent((ranks + 63) / 64), number(serial) {}

  int owner = nobody;
  std::atomic<bool> is_received{false};  ///< This rank has a copy of the owner's value.
  std::atomic<bool> is_listed{false};    ///< The cache knows of it.
  std::atomic<bool> is_stale{false};     ///< It may have a copy, whatever the cache says.
  /// The communicator of its open reduction, if it has one.
  std::atomic<const Group*> reduced_in{nullptr};
  starpu_mpi_tag_t tag = no_tag;
  std::vector<std::atomic<std::uint64_t>> sent;  ///< A bit for each rank that has a copy.
  std::vector<char> contributors;                ///< By rank, to that reduction.
  const std::uint64_t number;
};

/// By the numbers of their records, so that each run goes through them in the same order.
using Handles = std::map<std::uint64_t, starpu_data_handle_t>;

[[noreturn]] void refuse_handle(const char* call, starpu_data_handle_t handle, const char* lacks);

/// Misuse if the handle was never given an owner or a tag.
inline Record& record_of(const char* call, starpu_data_handle_t handle) {
  if (handle == nullptr || handle->extension == nullptr) [[unlikely]]
    refuse_handle(call, handle, "owner");
  return *static_cast<Record*>(handle->extension);
}

/// A rank of the group, or STARPU_MPI_PER_NODE.
inline int owner_of(const char* call, const Group& group, starpu_data_handle_t handle) {
  const int owner = record_of(call, handle).owner;
  if (static_cast<unsigned>(owner) < group.on_wire.size() || owner == STARPU_MPI_PER_NODE)
      [[likely]]
    return owner;
  if (owner == nobody) refuse_handle(call, handle, "owner");
  group.refuse(call, owner);
}

inline starpu_mpi_tag_t tag_of(const char* call, starpu_data_handle_t handle) {
  const starpu_mpi_tag_t tag = record_of(call, handle).tag;
  if (tag == no_tag) [[unlikely]]
    refuse_handle(call, handle, "tag");
  return tag;
}

}  // namespace plait::starpu::mpi
