// The program's communicators.
//
// StarPU lets any two ranks start to use a communicator without telling the others, so there can be
// no duplicate of each. All messages travel on one wire, and a communicator is only a numbering of
// its ranks and a space of tags.
#pragma once

#include <starpu_mpi.h>

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <unordered_map>
#include <vector>

namespace plait::starpu::mpi {

struct Group {
  [[nodiscard]] int size() const { return static_cast<int>(on_wire.size()); }
  /// Misuse if there is no such rank.
  void check(const char* call, int some_rank) const {
    if (some_rank < 0 || some_rank >= size()) [[unlikely]]
      refuse(call, some_rank);
  }
  [[noreturn]] void refuse(const char* call, int some_rank) const;

  int rank = 0;
  std::vector<int> on_wire;  ///< Each rank's number there, or MPI_UNDEFINED.
  std::uint64_t id = 0;      ///< The same on all of its ranks.
  bool is_registered = false;
};

class Groups {
 public:
  /// `whole` has the ranks of the wire.
  explicit Groups(MPI_Comm whole);
  Groups(const Groups&) = delete;
  Groups& operator=(const Groups&) = delete;
  ~Groups();

  /// The result lasts as long as this does.
  const Group& of(const char* call, MPI_Comm comm) {
    return comm == whole_.load(std::memory_order_relaxed) && comm != MPI_COMM_NULL
               ? *first_
               : find(call, comm, false);
  }
  void add(const char* call, MPI_Comm comm) { find(call, comm, true); }

 private:
  const Group& find(const char* call, MPI_Comm comm, bool registers);
  Group describe(const char* call, MPI_Comm comm);
  static int forget(MPI_Comm comm, int key, void* value, void* groups);

  std::atomic<MPI_Comm> whole_;  ///< Null once the program has freed it.
  const Group* first_ = nullptr;
  MPI_Group wire_ranks_ = MPI_GROUP_NULL;
  int key_ = MPI_KEYVAL_INVALID;

  std::mutex mutex_;  ///< No call to MPI is made under it.
  std::deque<Group> all_;
  std::unordered_map<MPI_Comm, const Group*> known_;
  std::unordered_map<std::uint64_t, std::uint64_t> registered_;  ///< How many, by their ranks.
};

}  // namespace plait::starpu::mpi
