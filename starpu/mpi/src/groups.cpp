#include "groups.hpp"

#include <numeric>
#include <string>

#include "session.hpp"

namespace plait::starpu::mpi {

using detail::mix;
using detail::Wire;

void Group::refuse(const char* call, int some_rank) const {
  misuse(call, "there is no rank " + std::to_string(some_rank) + " among " +
                   std::to_string(size()) +
                   (some_rank == MPI_ANY_SOURCE ? ", and MPI_ANY_SOURCE cannot be used" : ""));
}

Groups::Groups(MPI_Comm whole) : whole_(whole) {
  {
    const std::lock_guard lock(Wire::lock);
    MPI_Comm_group(whole, &wire_ranks_);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &key_, this);
  }
  first_ = &find("starpu_mpi_init", whole, true);
  add("starpu_mpi_init", MPI_COMM_WORLD);
}

Groups::~Groups() {
  const std::lock_guard lock(Wire::lock);
  while (!known_.empty()) MPI_Comm_delete_attr(known_.begin()->first, key_);
  MPI_Comm_free_keyval(&key_);
  MPI_Group_free(&wire_ranks_);
}

// MPI gives the handle of a freed communicator to a later one.
int Groups::forget(MPI_Comm comm, int /*key*/, void* /*value*/, void* groups) {
  auto& self = *static_cast<Groups*>(groups);
  const std::lock_guard lock(self.mutex_);
  self.known_.erase(comm);
  if (comm == self.whole_) self.whole_ = MPI_COMM_NULL;
  return MPI_SUCCESS;
}

Group Groups::describe(const char* call, MPI_Comm comm) {
  if (comm == MPI_COMM_NULL) misuse(call, "the communicator is MPI_COMM_NULL");
  const std::lock_guard lock(Wire::lock);
  int flag = 0;
  MPI_Comm_test_inter(comm, &flag);
  if (flag != 0) misuse(call, "it does not take an intercommunicator");
  void* value = nullptr;
  MPI_Comm_get_attr(comm, key_, static_cast<void*>(&value), &flag);
  if (flag == 0) MPI_Comm_set_attr(comm, key_, nullptr);

  Group group;
  int size = 0;
  MPI_Comm_rank(comm, &group.rank);
  MPI_Comm_size(comm, &size);
  std::vector<int> ranks(size);
  std::iota(ranks.begin(), ranks.end(), 0);
  group.on_wire.resize(ranks.size());
  MPI_Group members = MPI_GROUP_NULL;
  MPI_Comm_group(comm, &members);
  MPI_Group_translate_ranks(members, size, ranks.data(), wire_ranks_, group.on_wire.data());
  MPI_Group_free(&members);
  group.id = std::accumulate(group.on_wire.begin(), group.on_wire.end(), mix(0, size), mix);
  return group;
}

const Group& Groups::find(const char* call, MPI_Comm comm, bool registers) {
  std::unique_lock lock(mutex_);
  const auto entry = known_.find(comm);
  if (entry != known_.end() && (entry->second->is_registered || !registers)) return *entry->second;
  lock.unlock();
  Group group = describe(call, comm);
  lock.lock();
  group.is_registered = registers;
  group.id = mix(group.id, registers ? ++registered_[group.id] : 0);
  return *(known_[comm] = &all_.emplace_back(std::move(group)));
}

}  // namespace plait::starpu::mpi

using namespace plait::starpu::mpi;

int starpu_mpi_comm_register(MPI_Comm comm) {
  session(__func__).groups.add(__func__, comm);
  return 0;
}

int starpu_mpi_comm_size(MPI_Comm comm, int* size) { return MPI_Comm_size(comm, size); }
int starpu_mpi_comm_rank(MPI_Comm comm, int* rank) { return MPI_Comm_rank(comm, rank); }

int starpu_mpi_world_size() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

int starpu_mpi_world_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}
