#include "record.hpp"

#include <mutex>
#include <string>
#include <unordered_set>
#include <utility>

#include "cache.hpp"
#include "data/datum.hpp"
#include "reductions.hpp"
#include "session.hpp"

namespace plait::starpu::mpi {
namespace {

std::atomic<std::uint64_t> records_made{0};
std::mutex tags_mutex;
std::unordered_set<starpu_mpi_tag_t> tags_in_use;

// Two handles with one tag would get each other's values.
void set_tag(const char* call, Record& record, starpu_mpi_tag_t tag) {
  if (tag == record.tag) return;
  const std::lock_guard lock(tags_mutex);
  if (tag != no_tag && !tags_in_use.insert(tag).second)
    misuse(call, "another handle has the tag " + std::to_string(tag));
  tags_in_use.erase(std::exchange(record.tag, tag));
}

void on_unregister(starpu_data_handle_t handle) {
  const char* const call = "starpu_data_unregister";
  merge_if_open(call, handle);
  Record& record = record_of(call, handle);
  forget_in_cache(record);
  set_tag(call, record, no_tag);
  handle->on_unregister = nullptr;
  delete static_cast<Record*>(std::exchange(handle->extension, nullptr));
}

}  // namespace

void refuse_handle(const char* call, starpu_data_handle_t handle, const char* lacks) {
  misuse(call, describe(datum(call, handle)) + " has no " + lacks +
                   "; give it one with starpu_mpi_data_register");
}

}  // namespace plait::starpu::mpi

using namespace plait::starpu;
using namespace plait::starpu::mpi;

void starpu_mpi_data_register_comm(starpu_data_handle_t handle, starpu_mpi_tag_t tag, int rank,
                                   MPI_Comm /*comm*/) {
  const char* const call = "starpu_mpi_data_register";
  session(call);
  if (rank < STARPU_MPI_PER_NODE) misuse(call, "there is no rank " + std::to_string(rank));
  if (datum(call, handle).extension == nullptr) {
    handle->extension = new Record(starpu_mpi_world_size(), ++records_made);
    handle->on_unregister = on_unregister;
  }
  Record& record = record_of(call, handle);
  if (tag != no_tag) set_tag(call, record, tag);
  if (rank != nobody) record.owner = rank;
}

void starpu_mpi_data_set_rank_comm(starpu_data_handle_t handle, int rank, MPI_Comm comm) {
  starpu_mpi_data_register_comm(handle, no_tag, rank, comm);
}

void starpu_mpi_data_set_tag(starpu_data_handle_t handle, starpu_mpi_tag_t tag) {
  starpu_mpi_data_register_comm(handle, tag, nobody, MPI_COMM_WORLD);
}

int starpu_mpi_data_get_rank(starpu_data_handle_t handle) {
  return record_of(__func__, handle).owner;
}

starpu_mpi_tag_t starpu_mpi_data_get_tag(starpu_data_handle_t handle) {
  return record_of(__func__, handle).tag;
}
